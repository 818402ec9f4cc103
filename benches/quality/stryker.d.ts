// The part of Stryker's API that stryker-mutants.mjs uses. The package is installed in the judge's cache, on first use.
declare module '@stryker-mutator/instrumenter' {
  export interface Position {
    line: number;
    column: number;
  }

  export interface Mutant {
    location: { start: Position; end: Position };
    mutatorName: string;
    replacement: string;
  }

  export class Instrumenter {
    constructor(logger: object);
    instrument(
      files: { name: string; content: string; mutate: boolean }[],
      options: { plugins: null; excludedMutations: string[]; ignorers: object[] },
    ): Promise<{ mutants: Mutant[] }>;
  }
}
