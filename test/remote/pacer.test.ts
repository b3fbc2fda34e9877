import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect } from 'chai';
import { DroppedError } from '../../lib/remote/failures.ts';
import { Pacer } from '../../lib/remote/pacer.ts';

async function mostAtOnce(servers) {
  const pacer = new Pacer();
  let [running, most] = [0, 0];
  const logIn = async () => {
    most = Math.max(most, ++running);
    await nextTurn();
    running--;
  };
  await Promise.all(servers.map((server) => pacer.run(server, logIn)));
  return most;
}

async function attemptsAfter(error) {
  let attempts = 0;
  const logIn = async () => {
    attempts++;
    throw error;
  };
  expect(await new Pacer(0).run('server', logIn).catch((thrown) => thrown)).to.equal(error);
  return attempts;
}

describe('the pacer', () => {
  it("stays under sshd's default MaxStartups at one server, and never holds up different ones", async () => {
    expect(await mostAtOnce(Array(30).fill('bastion'))).to.equal(8);
    expect(await mostAtOnce(Array.from({ length: 30 }, (_, index) => `node-${index}`))).to.equal(30);
  });

  it('repeats a dropped login a few times, and a refused one never', async () => {
    expect(await attemptsAfter(new DroppedError('dropped'))).to.equal(7);
    expect(await attemptsAfter(new Error('refused'))).to.equal(1);
  });
});
