export default {
  roots: ['packages', 'tests'],
  testMatch: ['**/*.spec.ts'],
  moduleNameMapper: { '^#testing$': '<rootDir>/tests/support/index.ts' },
  extensionsToTreatAsEsm: ['.ts'],
  transform: {
    '\\.ts$': [
      '@swc/jest',
      {
        jsc: {
          parser: { syntax: 'typescript' },
          target: 'es2023',
          experimental: { keepImportAttributes: true },
        },
      },
    ],
  },
  // Only a guard against hangs: no test asserts on time.
  testTimeout: 120_000,
};
