import { join } from 'node:path';
import { expect } from 'chai';
import { loadPlaybook, SITE_PLAYBOOK } from '../../lib/playbook/playbook.ts';
import { TASKS } from '../../tasks/index.ts';
import { scratchFolder } from '../support/scratch.ts';

const names = TASKS.map(({ name }) => name);
const read = (content) => loadPlaybook(join(scratchFolder({ 'p.yaml': content }), 'p.yaml'), names);

describe('playbooks', () => {
  it('site.yaml runs every task once', () => {
    expect(loadPlaybook(SITE_PLAYBOOK, names).plays.flatMap(({ tasks }) => tasks)).to.have.members(names);
  });

  it('are read as tolerantly as inventories', () => {
    const typed = '\uFEFF---\r\nrollout:\r\nplays:\r\n  name: 1\r\n  hosts: all\r\n  tasks: Proxy\r\n';
    expect(read(Buffer.from(typed, 'utf16le'))).to.eql({
      rollout: [],
      plays: [{ name: '1', hosts: 'all', tasks: ['proxy'] }],
    });
  });

  it('take a width as a number or a share', () => {
    const rollout = ['2', '25%'].map((width) => ({ name: width, hosts: 'all', width }));
    expect(
      read({ rollout, plays: [{ name: 'a', hosts: 'all', tasks: ['proxy'] }] }).rollout.map(({ width }) => width),
    ).to.eql([2, '25%']);
  });

  it('report every error in one pass', () => {
    const typed = `plays:
  - { name: a, hosts: all, tasks: [haproxi] }
rollout:
  - { name: a, hosts: all, width: 1 }
  - { name: a, hosts: all, width: 1 }
  - { name: b, hosts: all, width: 0% }`;
    expect(() => read(typed)).to.throw(
      /p\.yaml:2:36: .*Did you mean "haproxy".*:5:13: .*used twice.*:6:35: .*a share such as 25%/s,
    );
  });
});
