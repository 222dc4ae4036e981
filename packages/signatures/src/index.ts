export { readGeneTable } from './genes/gene-table';
export { describeDate } from './genes/read-genes';
export { signatures } from './kind';
export { readSignature } from './table/read-signature';
export { signatureCsv } from './table/signature-csv';
export { escapeFormulas, findFormulas } from './table/formulas';
