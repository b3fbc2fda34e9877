// The linter sees each shell file alone. On a node they run joined, and share their variables.
import { readdirSync } from 'node:fs';
import { expect } from 'chai';
import { execa } from 'execa';
import { contextsOf } from '../lib/engine/cluster/context.ts';
import { transactionScript } from '../lib/engine/transaction/stage.ts';
import { packagePath } from '../lib/package-files.ts';
import { factsNeeded, rolloutGroups } from '../lib/playbook/runner/needs.ts';
import { scheduleOf } from '../lib/playbook/runner/schedule.ts';
import { composeSite } from '../lib/project/compose.ts';
import { openInventoryFile } from '../lib/project/open.ts';
import { desiredWith } from './playbook/support.ts';
import { scratchFolder } from './support/scratch.ts';

const hasShellcheck = !(await execa('shellcheck', ['--version'], { reject: false })).failed;

/** The facts, probes, actions, validations, gates and hooks of an inventory. */
function scriptsOf(file) {
  const inventory = openInventoryFile(file);
  const request = { ...composeSite(inventory), hosts: inventory.allNodes };
  const schedule = scheduleOf(request);
  const needed = [...factsNeeded(request, schedule)];
  const sessions = new Map(
    needed.map(([node, facts]) => [node, { facts: new Map(facts.map((fact) => [fact.name, fact.assume(node)])) }]),
  );
  const contexts = contextsOf(request, { sessions, secrets: new Map() });
  const desired = request.hosts.map((node) => desiredWith(schedule, node, contexts));
  const resources = desired.flatMap(({ segments }) =>
    segments.flatMap(({ claims }) => claims.map(({ resource }) => resource)),
  );
  const named = [
    ...resources.flatMap(({ notify = [] }) => notify),
    ...rolloutGroups(schedule, contexts).flatMap(({ members, gates, before = [], after = [] }) => [
      ...members.flatMap((node) => gates?.(node) ?? []),
      ...before,
      ...after,
    ]),
  ];
  const probes = [
    ...needed.flatMap(([, facts]) => facts.map(({ probe }) => probe)),
    ...resources.map((resource) => resource.look()),
  ];
  return [...named.map(({ script }) => script), ...probes.flatMap(({ scripts }) => scripts)].filter(
    (script) => typeof script === 'string',
  );
}

(hasShellcheck ? describe : describe.skip)('the scripts that are joined from several files', () => {
  it('have no error, and set each variable that they read', async () => {
    const examples = readdirSync(packagePath('inventory')).filter((name) => name.endsWith('.yaml'));
    const all = [transactionScript(), ...examples.flatMap((name) => scriptsOf(packagePath(`inventory/${name}`)))];
    // Scripts that differ only in their arguments are checked once.
    const joined = new Map(all.map((script) => [script.replaceAll(/^set -- .*/gm, ''), script]));
    expect(joined.size).to.be.above(15);
    const files = Object.fromEntries([...joined.values()].map((script, index) => [`${index}.sh`, script]));
    const flags = ['--shell=sh', '--format=json1', '--severity=warning'];
    const { stdout } = await execa('shellcheck', [...flags, ...Object.keys(files)], {
      cwd: scratchFolder(files),
      reject: false,
    });
    const faults = JSON.parse(stdout).comments.filter(({ level, code }) => level === 'error' || code === 2154);
    expect(faults.map(({ file, line, message }) => `${message} ${files[file].split('\n')[line - 1]}`)).to.eql([]);
  });
});
