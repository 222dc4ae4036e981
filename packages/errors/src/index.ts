export { BenchmintError, InputError, RunError } from './failures';
export { quote } from './quote';
export { didYouMean, nearest } from './nearest';
export { errorCode, explainSystemError, messageOf, unreadable } from './system-errors';
