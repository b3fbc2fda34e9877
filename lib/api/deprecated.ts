// Released, and kept working for the programs that use them. They were meant for the built-in tasks.
export {
  /** @deprecated A general helper. Bring your own. */ groupBy,
  /** @deprecated A general helper. Bring your own. */ remember,
  /** @deprecated A general helper. Bring your own. */ unique,
  /** @deprecated A general helper. Bring your own. */ uniqueBy,
} from '../collections.ts';
export {
  /** @deprecated Add a section to the inventory instead. */ type Findings,
  /** @deprecated Add a section to the inventory instead. */ readDocument,
} from '../document/document.ts';
export {
  /** @deprecated Use node:fs. */ decodeText,
  /** @deprecated Use node:fs. */ readUserFile,
} from '../document/text-file.ts';
export {
  /** @deprecated Use `defineFact`. */ liveFact,
} from '../engine/task.ts';
export {
  /** @deprecated Internal. */ causeOf,
} from '../errors.ts';
export {
  /** @deprecated Use `context.error`. */ reportRepeats,
} from '../inventory/repeats.ts';
export {
  /** @deprecated Internal. */ isPlaceholder,
} from '../inventory/secrets.ts';
export {
  /** @deprecated Use node:net or ipaddr.js. */ addressBytes,
  /** @deprecated Use node:net or ipaddr.js. */ canonicalAddress,
  /** @deprecated Use node:net or ipaddr.js. */ canonicalCidr,
  /** @deprecated Use node:net or ipaddr.js. */ familyOf,
  /** @deprecated Use node:net or ipaddr.js. */ firstHostOf,
  /** @deprecated Use node:net or ipaddr.js. */ inCidr,
  /** @deprecated Use node:net or ipaddr.js. */ isAddress,
  /** @deprecated Use node:net or ipaddr.js. */ isCidr,
  /** @deprecated Use node:net or ipaddr.js. */ isHostName,
  /** @deprecated Use node:net or ipaddr.js. */ splitHostPort,
  /** @deprecated Use node:net or ipaddr.js. */ withPort,
} from '../network.ts';
export {
  /** @deprecated Use `context.resolvePath`. */ resolveUserPath,
} from '../paths.ts';
export {
  /** @deprecated Internal. */ type Entry,
  /** @deprecated Internal. */ type SourcePlay,
} from '../playbook/read/playbook.ts';
export {
  /** @deprecated Internal. */ STEP_KEYS,
} from '../playbook/read/schema.ts';
export {
  /** @deprecated Use `context.vars`. */ type Variables,
} from '../playbook/read/variables.ts';
export {
  /** @deprecated It reads only provision's own files. */ shellScript,
} from '../remote/quote.ts';
export {
  /** @deprecated Use `command` with `boundsUnless`. */ boundedTest,
  /** @deprecated Use `command` with `boundsUnless`. */ statusWithin,
} from '../resources/condition.ts';
export {
  /** @deprecated Use `systemPackage`. */ chosenPackage,
} from '../resources/package.ts';
export {
  /** @deprecated Internal. */ type Difference,
  /** @deprecated Internal. */ type Hook as Errand,
} from '../resources/resource.ts';
export {
  /** @deprecated Use `probe`. */ runningUnits,
} from '../resources/service.ts';
export {
  /** @deprecated Use `unitHandler`. */ cycleUnit,
} from '../resources/unit.ts';
export {
  /** @deprecated Internal. */ suggest,
} from '../suggest.ts';
