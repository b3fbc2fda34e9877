export { defineExtra, describeWith } from './extras.ts';
export { labUnavailableReason } from './host.ts';
export { labInventory } from './inventory.ts';
export { attachLab, type Lab } from './lab.ts';
export { imageOf } from './machine/power.ts';
export type { LabNode } from './topology.ts';
export { waitFor } from './wait-for.ts';
export { buildImages, withLab } from './with-lab.ts';
