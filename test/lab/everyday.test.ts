// What an operator reads in the first week, and the pipeline of docs/ci.md.
import { once } from 'node:events';
import { copyFileSync, existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect } from 'chai';
import { execa } from 'execa';
import { parse } from 'yaml';
import { commandLine } from '../../lib/remote/quote.ts';
import { blocksOf } from '../docs/pages.ts';
import { PROVISION, provision, provisionJson, succeed } from '../support/cli.ts';
import { scratchFolder } from '../support/scratch.ts';
import { attachLab, labInventory, waitFor } from './harness/index.ts';

const lab = attachLab();
const FOUR = ['lb-1', 'lb-2', 'cp-1', 'w-1'];

function inventoryOf(names, more = {}) {
  const whole = labInventory(lab);
  return { ...whole, nodes: whole.nodes.filter(({ name }) => names.includes(name)), ...more };
}

describe('a new cluster [long]', () => {
  const five = (more?) => inventoryOf([...FOUR, 'w-2'], more);
  const healthy = (inventory) => waitFor('a healthy cluster', () => succeed('status', inventory));
  before(() => lab.reset());

  it('has a first plan of one screen, in which the canary goes before the control plane', async () => {
    const outputOf = async (flags) => (await provision(`plan${flags}`, inventoryOf(FOUR))).all;
    const [folded, summary, full] = await Promise.all(['', ' --summary', ' --full'].map(outputOf));
    expect(folded).to.match(/^Disruptions.*\n +wave 1 +w-1: restart containerd\n +wave 2 +cp-1: restart containerd\n/);
    expect(folded).to.include('/etc/systemd/system/{containerd,crio,docker,');
    expect(folded.split('\n').length, folded).to.be.at.most(60);
    expect(summary.split('\n').length, summary).to.be.at.most(24);
    const { nodes } = await succeed('plan', inventoryOf(FOUR));
    for (const { resource, diff = '' } of nodes.flatMap(({ changes }) => changes))
      for (const part of [resource, ...diff.split('\n').slice(2)]) expect(full).to.include(part);
  });

  it('says that the balancers need a run after a new worker has had its own', async () => {
    await succeed('apply', inventoryOf(FOUR));
    expect((await healthy(inventoryOf(FOUR))).warnings).to.eql([]);
    const { stderr } = await provision('apply --hosts w-2', five());
    const [, advice] = /w-2: it gets no traffic from lb-1, lb-2 until you run `provision (.*)`/.exec(stderr) ?? [];
    const status = await provision('status', five());
    expect(status.stdout).to.include('on lb-1, lb-2 lacks w-2').and.include('Not healthy.');
    await succeed(advice, five());
    expect((await healthy(five())).backends.find(({ name }) => name === 'http').up).to.eql(['w-1', 'w-2']);
  });

  it('says that a balancer was left with an older configuration', async () => {
    const next = five({ loadBalancer: { frontends: { http: { algorithm: 'leastconn' } } } });
    expect(JSON.stringify((await succeed('apply --hosts lb-1', next)).warnings)).to.include('stays on lb-2');
    expect(JSON.stringify((await provisionJson('status', next)).problems)).to.include('on lb-2 differs');
    expect((await succeed('apply --hosts lb-2', next)).warnings).to.eql([]);
    expect((await healthy(next)).warnings).to.eql([]);
  });
});

describe('the pipeline in docs/ci.md [long]', () => {
  const [{ ssh }, pipeline] = blocksOf('docs/ci.md').map(({ body }) => parse(body));
  const [TOKEN, PASSWORD] = ['the-token', 'marker-password'];
  const comments = [];
  const gitlab = createServer((request, response) => void answer(request, response));
  async function answer(request, response) {
    const isRight =
      `${request.method} ${request.url}` === 'POST /api/v4/projects/7/merge_requests/12/notes' &&
      request.headers['private-token'] === TOKEN;
    if (isRight) comments.push(new URLSearchParams(await text(request)).get('body'));
    response.writeHead(isRight ? 201 : 401).end();
  }
  const bin = scratchFolder({ provision: `#!/bin/sh\nexec ${commandLine(process.execPath, PROVISION)} "$@"\n` });
  const stored = scratchFolder();
  const motd = async () => (await lab.exec('w-1', 'cat /etc/motd.ci', { reject: false })).stdout;

  /** Each job has a checkout of its own, and gets only the artifacts of those that it needs. */
  async function run(name, content, changes = {}) {
    const { script, needs = [], artifacts } = pipeline[name];
    const { cluster, nodes } = inventoryOf(['w-1']);
    const secretVars = { password: { env: 'PASSWORD' } };
    const steps = [
      { file: { path: '/etc/motd.ci', content } },
      { file: { path: '/etc/key.ci', content: '{{ password }}' } },
    ];
    const cwd = scratchFolder({
      'inventory.yaml': { cluster, ssh, nodes, secretVars, playbook: 'site.yaml', ...changes },
      'site.yaml': [{ hosts: 'all', tasks: steps }],
      known_hosts: readFileSync(lab.knownHostsFile),
    });
    for (const path of needs.flatMap((job) => pipeline[job].artifacts.paths))
      copyFileSync(join(stored, path), join(cwd, path));
    const env = {
      PATH: `${bin}:${dirname(process.execPath)}:/usr/bin:/bin`,
      HOME: scratchFolder(),
      PASSWORD,
      SSH_KEY: lab.identityFile,
      COMMENT_TOKEN: TOKEN,
      CI_API_V4_URL: `http://127.0.0.1:${gitlab.address().port}/api/v4`,
      CI_MERGE_REQUEST_PROJECT_ID: '7',
      CI_MERGE_REQUEST_IID: '12',
    };
    const shell = (lines) =>
      execa('bash', ['-eo', 'pipefail', '-c', lines.join('\n')], {
        cwd,
        env,
        extendEnv: false,
        stdin: 'ignore',
        all: true,
        reject: false,
      });
    const result = await shell([...pipeline.default.before_script, ...script]);
    await shell(pipeline.default.after_script);
    expect(existsSync(join(cwd, ssh.identityFile))).to.equal(false);
    if (result.exitCode === 0)
      for (const path of artifacts?.paths ?? []) copyFileSync(join(cwd, path), join(stored, path));
    return result;
  }
  async function expectExit(status, ...job) {
    const { exitCode, all } = await run(...job);
    expect(exitCode, all).to.equal(status);
    return all;
  }

  before(async () => {
    await execa('chmod', ['+x', join(bin, 'provision')]);
    await Promise.all([lab.reset(['w-1']), once(gitlab.listen(0, '127.0.0.1'), 'listening')]);
  });
  after(() => gitlab.close());

  it('posts the plan, applies it, and then finds no drift', async () => {
    await expectExit(0, 'plan', 'a & b = 100% + @all\n');
    expect(comments.at(-1))
      .to.match(/^### Plan for `lab`: 2 changes on 1 node\n/)
      .and.include('a & b = 100% + @all');
    expect(comments.at(-1) + readFileSync(join(stored, 'plan.json'), 'utf8')).not.to.include(PASSWORD);
    expect(await motd()).to.equal('');
    await expectExit(0, 'apply', 'a & b = 100% + @all\n');
    expect(await motd()).to.equal('a & b = 100% + @all');
    await expectExit(0, 'drift', 'a & b = 100% + @all\n');
  });

  it('reports an edit by hand, and applies no plan that was made before it', async () => {
    await expectExit(0, 'plan', 'second\n');
    await lab.exec('w-1', 'echo by hand >/etc/motd.ci');
    expect(await expectExit(1, 'apply', 'second\n')).to.include('Make and review a new plan');
    expect(await expectExit(3, 'drift', 'second\n')).to.include('-by hand');
    expect(await motd()).to.equal('by hand');
  });

  it("fails with a node's error in the comment, and without a comment for bad input", async () => {
    await expectExit(1, 'plan', 'x', { ssh: { ...ssh, user: 'nosudo' } });
    expect(comments.at(-1)).to.match(/^### Plan for `lab`: failed[^]*error: w-1/);
    const { length } = comments;
    await expectExit(2, 'plan', 'x', { secretVars: { password: { env: 'NOT_SET' } } });
    expect(comments).to.have.length(length);
  });
});
