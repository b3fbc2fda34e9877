import { readFileSync } from 'node:fs';
import { expect } from 'chai';
import {
  expectEntered,
  expectFailure,
  inventoryOf,
  knownHosts,
  lab,
  NODE,
  newKey,
  plan,
  publicKeyOf,
} from './ssh-support.ts';

describe('logging in', () => {
  before(() => lab.reset(['lb-1']));

  it('works with a key and sudo', async () => expectEntered(await plan(inventoryOf())));

  it('works as root', async () => expectEntered(await plan(inventoryOf({ user: 'root' }))));

  it('reports an unreachable node', async () => {
    expectFailure(
      await plan(inventoryOf({}, ['lb-3'])),
      /lb-3: cannot connect to 192.0.2.18 port 22: no route to the host/,
    );
  });

  it('reports a refused key', async () => {
    expectFailure(await plan(inventoryOf({ identityFile: newKey() })), /login as ops was refused/, /authorized_keys/);
  });

  it('refuses a changed host key, even under accept-new', async () => {
    const line = `${NODE} ${publicKeyOf(newKey())}`;
    const file = knownHosts(line);
    const result = await plan(inventoryOf({ knownHosts: file, hostKeyPolicy: 'accept-new' }));
    expectFailure(result, /host key has changed: SHA256:\S+ is not the key in \S+known_hosts:1/, /ssh-keygen -f/);
    expect(readFileSync(file, 'utf8')).to.equal(`${line}\n`);
  });

  it('reports a missing sudo right', async () => {
    expectFailure(await plan(inventoryOf({ user: 'nosudo' })), /nosudo may not use sudo/, /sudoers\.d/);
  });
});
