import { readFileSync, writeFileSync } from 'node:fs';
import { expect } from 'chai';
import { Identities } from '../../lib/remote/identities.ts';
import { scratchFolder } from '../support/scratch.ts';
import { blobOf, newKey, withAgent } from './support.ts';

describe('identities', () => {
  for (const format of ['RFC4716', 'PEM', 'PKCS8']) {
    it(`open an encrypted key in the format ${format} with its passphrase only`, () => {
      const file = newKey({ type: 'ecdsa', format, passphrase: 'open sesame' });
      const identities = new Identities();
      expect(identities.load(file)).to.eql({ state: 'locked', publicKey: blobOf(file) });
      expect([identities.unlock(file, 'wrong'), identities.unlock(file, 'open sesame')]).to.eql([false, true]);
      expect(identities.load(file)).to.deep.include({ state: 'ready', publicKey: blobOf(file) });
    });
  }

  it('read a key that went through Windows or a CI variable', () => {
    const file = newKey();
    writeFileSync(file, `\uFEFF${readFileSync(file, 'utf8').trim().replaceAll('\n', ' \r\n')}`);
    expect(new Identities().load(file).state).to.equal('ready');
  });

  it('say what is wrong with a file that is no key', () => {
    const folder = scratchFolder({ empty: '', text: 'hello' });
    const states = ['empty', 'text', 'none', '.'].map((name) => new Identities().load(`${folder}/${name}`).state);
    expect(states).to.eql(['foreign', 'foreign', 'missing', 'unreadable']);
  });

  it("list an agent's keys, and none when it is gone", async () => {
    const files = [newKey(), newKey({ type: 'ecdsa' })];
    expect(await withAgent(files, (socket) => new Identities().ofAgent(socket))).to.eql(files.map(blobOf));
    expect(await new Identities().ofAgent(`${scratchFolder()}/agent`)).to.eql([]);
  });
});
