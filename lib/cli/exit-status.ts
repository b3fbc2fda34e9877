export const EXIT = { done: 0, failed: 1, badInput: 2, changesFound: 3, interrupted: 130 } as const;
