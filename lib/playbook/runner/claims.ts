import { groupBy } from '../../collections.ts';
import type { DesiredState, Position, Segment } from '../../engine/model.ts';
import { contested } from '../../engine/plan/ownership.ts';
import type { Validation } from '../../engine/task.ts';
import type { Action, Resource } from '../../resources/resource.ts';
import { shortName } from '../../resources/service.ts';
import type { StepClaim } from './model.ts';

interface Placed {
  claim: StepClaim;
  position: Position;
  /** How many commands and packages were claimed up to it, each of which may change anything. */
  disturbances: number;
}

/** The claims on one node. A resource has one owner in a run, and only the steps of a playbook may claim it again. */
export class Claims {
  readonly #all: Placed[] = [];
  readonly #latest = new Map<string, Placed>();
  readonly #byName = new Map<string, Placed>();
  /** By path, the latest claim of something that writes into the file without being all of it. */
  readonly #parts = new Map<string, Placed>();
  readonly #validations: { validation: DesiredState['validations'][number]; claims?: StepClaim[] }[] = [];
  #disturbances = 0;

  /** Returns the claim that stands for it, which is an earlier one where the two agree. */
  add(claim: StepClaim, position: Position): StepClaim {
    const { id, kind, name, notify = [] } = claim.resource;
    const same = this.#latest.get(id);
    if (same && agree(same.claim.resource, claim.resource) && !this.#needsOwnLook(claim, position, same)) {
      addActions(same.claim, notify);
      return same.claim;
    }
    for (const { claim: earlier } of this.#touching(claim.resource)) {
      // A sysctl's file is that resource's alone.
      if (!areOwnSteps(earlier, claim) || (earlier.resource.id !== id && earlier.resource.name !== name))
        throw contested((kind === 'file' ? claim : earlier).resource.name, earlier.owner, claim.owner);
      claim.isRepeat = true;
      // A file's handlers must see its last version.
      if (earlier.resource.kind === 'file' && kind !== 'file') addActions(claim, earlier.resource.notify ?? []);
    }
    if (kind === 'command' || kind === 'package') this.#disturbances += 1;
    const placed = { claim, position, disturbances: this.#disturbances };
    const path = partOf(claim.resource);
    this.#all.push(placed);
    this.#latest.set(id, placed);
    this.#byName.set(shortName(name), placed);
    if (path !== undefined) this.#parts.set(path, placed);
    return claim;
  }

  /** Whether the segment at this position changes something that one of these touches again. */
  collide(resources: Resource[], position: Position): boolean {
    return resources.some((resource) => {
      const others = this.#touching(resource).filter(
        (other) => !agree(other.claim.resource, resource) || this.#isOvertaken(other),
      );
      const ofItsPath = others.length > 0 ? [this.#latest.get(`path:${resource.name}`)] : [];
      return [...others, ...ofItsPath].some((other) => other?.position === position);
    });
  }

  validate(owner: string, validations: Validation[], claims?: StepClaim[]): void {
    this.#validations.push(...validations.map((validation) => ({ validation: { ...validation, owner }, claims })));
  }

  finish(): Pick<DesiredState, 'segments' | 'validations'> {
    const repeated = new Set(this.#all.flatMap(({ claim }) => (claim.isRepeat ? claim.resource.name : [])));
    const segments = [...groupBy(this.#all, ({ position }) => position.join()).values()].map(
      (same): Segment => ({ position: same[0].position, claims: same.map(({ claim }) => claim) }),
    );
    // Where a file has several versions in one run, a step's check is for its own.
    const validations = this.#validations.map(({ validation, claims }) =>
      claims?.some(({ resource }) => repeated.has(resource.name))
        ? { ...validation, onlyFor: claims.map(({ resource }) => resource) }
        : validation,
    );
    return { segments, validations };
  }

  // A command, a package or another step on the same thing may have undone what the earlier step did.
  #needsOwnLook(claim: StepClaim, position: Position, earlier: Placed): boolean {
    const isDisturbed = earlier.position !== position && earlier.disturbances < this.#disturbances;
    return areOwnSteps(earlier.claim, claim) && (isDisturbed || this.#isOvertaken(earlier));
  }

  #isOvertaken(placed: Placed): boolean {
    return this.#byName.get(shortName(placed.claim.resource.name)) !== placed;
  }

  #touching(resource: Resource): Placed[] {
    const path = partOf(resource);
    const ofFile = resource.kind === 'file' ? this.#parts.get(resource.name) : path && this.#latest.get(`file:${path}`);
    return [this.#latest.get(resource.id) ?? [], ofFile || []].flat();
  }
}

function areOwnSteps(earlier: StepClaim, later: StepClaim): boolean {
  return earlier.isStep === true && later.isStep === true && earlier.owner === later.owner;
}

function addActions(claim: StepClaim, actions: Action[]): void {
  if (actions.length > 0)
    claim.resource = { ...claim.resource, notify: [...(claim.resource.notify ?? []), ...actions] };
}

function agree(earlier: Resource, later: Resource): boolean {
  return later.shared === true && earlier.id === later.id && earlier.desiredKey === later.desiredKey;
}

function partOf({ kind, name, rendered }: Resource): string | undefined {
  if (kind === 'file') return undefined;
  return ['line', 'block', 'edit'].includes(kind) ? name : rendered?.path;
}
