export { labUnavailableReason } from './host.ts';
export { labInventory } from './inventory.ts';
export { attachLab, type Lab } from './lab.ts';
export type { LabNode } from './topology.ts';
export { waitFor } from './wait-for.ts';
export { buildImages, withLab } from './with-lab.ts';
