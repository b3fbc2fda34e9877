// All that the built-in tasks may use of lib/: the public API, and helpers that are free to change.
export * from './api/deprecated.ts';
export * from './api/tasks.ts';
export { groupBy, remember, unique, uniqueBy } from './collections.ts';
export { type Findings, readDocument } from './document/document.ts';
export { decodeText, readUserFile } from './document/text-file.ts';
export { liveFact } from './engine/task.ts';
export { causeOf } from './errors.ts';
export { reportRepeats } from './inventory/repeats.ts';
export { isPlaceholder } from './inventory/secrets.ts';
export * from './network.ts';
export { resolveUserPath } from './paths.ts';
export { osRelease } from './remote/os-release.ts';
export { shellScript } from './remote/quote.ts';
export type { Difference, Hook } from './resources/resource.ts';
export { runningUnits } from './resources/service.ts';
export { suggest } from './suggest.ts';
