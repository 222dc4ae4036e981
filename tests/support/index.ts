export * from './files';
export * from './real-data';
export * from './run-cli';
export * from './server';
export * from './workbook';
