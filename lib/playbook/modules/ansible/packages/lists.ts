// Updating the package lists is no change that a plan shows or a rollback takes back. A plan goes by today's lists.
import { integer } from '../../../../document/fields.ts';
import { shellScript } from '../../../../remote/quote.ts';
import type { Manager } from '../../../../resources/packages/request.ts';
import { failure, type ModuleContext, question, type Result, type Work } from '../../module.ts';
import type { Values } from '../../params.ts';
import { outcomeOf } from './outcome.ts';

export const RETRIES = { update_cache_retries: integer(1, 1000), update_cache_retry_max_delay: integer(0, 3600) };

const EFFECT = 'update the package lists';
const LIST_SECONDS = 1800;

type Update = Values<typeof RETRIES> & { cache_valid_time?: number; lock_timeout?: number };

export function updateScript(update: Partial<Update>): string {
  const {
    cache_valid_time = 0,
    update_cache_retries = 5,
    update_cache_retry_max_delay = 12,
    lock_timeout = 60,
  } = update;
  const limits = [cache_valid_time, update_cache_retries, update_cache_retry_max_delay, lock_timeout];
  return shellScript('lib/playbook/modules/ansible/packages/shell/update-lists.sh', ...limits);
}

/** The facts tell how old the lists are, so fresh ones cost no exchange. */
export function withAptLists(
  update: Update & { update_cache?: boolean },
  context: ModuleContext,
  next: (result: Result & { cache_updated: boolean }) => Work,
): Work {
  const { update_cache, cache_valid_time = 0 } = update;
  const facts = context.facts() ? context.ansibleFacts() : {};
  const time = Number(facts.apt_lists_time ?? 0);
  const asTheyAre = (): Work => next({ cache_updated: false, cache_update_time: time });
  const areFresh =
    cache_valid_time > 0 ? time + cache_valid_time >= Number(Object(facts.date_time).epoch) : !update_cache;
  if (areFresh) return asTheyAre();
  return question(outcomeOf(updateScript(update), context.environment), {
    effect: EFFECT,
    timeoutSeconds: LIST_SECONDS,
    meanwhile: asTheyAre,
    next({ status, output }) {
      if (status !== 0) return failure(`Failed to update apt cache: ${output}`);
      const [before, after] = output.split(/\s/).slice(-2).map(Number);
      return next({ cache_updated: before !== after, cache_update_time: after });
    },
  });
}

/** For dnf and zypper. Without a script, the lists stay as they are. */
export function withRpmLists(
  script: string | undefined,
  context: ModuleContext,
  next: () => Work,
  isPreparation = false,
): Work {
  if (script === undefined) return next();
  const proxy = 'set -a\n[ ! -f /etc/provision/dnf.env ] || . /etc/provision/dnf.env\n';
  return question(outcomeOf(proxy + script, context.environment), {
    effect: EFFECT,
    timeoutSeconds: LIST_SECONDS,
    meanwhile: next,
    isPreparation,
    isGuess: isPreparation,
    next: ({ status, output }) => (status === 0 ? next() : failure(`Failed to update the package lists: ${output}`)),
  });
}

/** An apply updates the lists first, so that the plan which it shows has the versions that will come. */
export function withFreshLists(manager: Manager, context: ModuleContext, next: () => Work): Work {
  const scripts = {
    apt: updateScript({}),
    dnf: 'dnf -y -q --refresh makecache',
    yum: 'yum -y -q makecache',
    zypper: 'zypper --non-interactive --quiet refresh',
  };
  return withRpmLists(scripts[manager], context, next, true);
}
