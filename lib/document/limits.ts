/** Far above what a real cluster brings; they turn a wrong or runaway file into a message. docs/inventory.md states them. */
export const LIMITS = { megabytes: 32, depth: 64, values: 1_000_000, nodes: 10_000 } as const;
