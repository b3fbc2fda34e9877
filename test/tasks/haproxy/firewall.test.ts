// The real firewalld is tested in test/lab/rpm. This is the bookkeeping across runs.
import { readdirSync } from 'node:fs';
import { expect } from 'chai';
import { shellScript } from '../../../lib/remote/quote.ts';
import { shellWith, standIns } from '../../resources/support.ts';
import { scratchFolder } from '../../support/scratch.ts';

describe('a firewalld rule that a second run has opened in one more zone', () => {
  it('stays open in the first zone when that run is undone, and is closed on removal', async () => {
    const [rules, state] = [scratchFolder(), scratchFolder()];
    const programs = {
      ip: 'echo "$5 dev $5 scope link"',
      'firewall-cmd': `case $* in
        --get-zone-of-interface=*) echo "\${1#*=}" ;;
        *--permanent*) ;;
        --quiet*--query-*) [ -e ${rules}/"\${2#*=}" ] ;;
        --quiet*--remove-*) rm ${rules}/"\${2#*=}" ;;
        *) : >${rules}/"\${1#*=}" ;;
      esac`,
    };
    const shell = shellWith(standIns(programs, ['grep', 'mkdir', 'rm', 'rmdir', 'sed', 'sort', 'tail']), (script) =>
      script.replace('/var/lib', state),
    );
    const openAfter = async (verb, ...zones) => {
      const script = shellScript('tasks/haproxy/shell/firewall.sh', verb, 'firewalld', 'port', 6443, ...zones);
      expect(await shell.run(script)).to.include({ status: 0 });
      return readdirSync(rules);
    };
    await openAfter('open', 'public');
    expect(await openAfter('open', 'public', 'internal')).to.eql(['internal', 'public']);
    for (let count = 0; count < 2; count++) expect(await openAfter('undo', 'public', 'internal')).to.eql(['public']);
    expect(await openAfter('close', 'public')).to.eql([]);
    expect(readdirSync(state)).to.eql([]);
  });
});
