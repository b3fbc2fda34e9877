import { expect } from 'chai';
import { provisionJson, succeed } from '../../support/cli.ts';
import { balancerInventory, haproxyWorker } from '../support/nodes.ts';
import { failureOf } from '../support/proxy.ts';
import { BUSINESS, get } from '../support/traffic.ts';
import { itBalances } from './balancers.ts';
import { BALANCERS, boot, lab } from './support.ts';

// What sets RHEL's unit apart from Debian's: a second -f, no master socket, and no restart.
const UNIT = `[Service]
Type=notify
Environment=CONFIG=/etc/haproxy/haproxy.cfg CFGDIR=/etc/haproxy/conf.d
EnvironmentFile=/etc/sysconfig/haproxy
ExecStartPre=/usr/sbin/haproxy -f $CONFIG -f $CFGDIR -c -q $OPTIONS
ExecStart=/usr/sbin/haproxy -Ws -f $CONFIG -f $CFGDIR -p /run/haproxy.pid $OPTIONS
ExecReload=/usr/sbin/haproxy -f $CONFIG -f $CFGDIR -c -q $OPTIONS
ExecReload=/bin/kill -USR2 $MAINPID
KillMode=mixed
SuccessExitStatus=143

[Install]
WantedBy=multi-user.target
`;
const OTHERS =
  'frontend theirs\n  mode http\n  bind :8080\n  default_backend theirs\nbackend theirs\n  mode http\n  server web 192.0.2.16:80\n';

/** lb-1 has HAProxy 2.2 and lb-2 has 2.6, on either side of RHEL 9's 2.4. */
export function describeRhelUnit() {
  const inventory = balancerInventory(lab);
  const write = (path, input) => Promise.all(BALANCERS.map((name) => lab.exec(name, `cat >${path}`, { input })));
  const workers = () => Promise.all(BALANCERS.map((name) => haproxyWorker(lab, name)));

  before(async () => {
    await lab.reset();
    await Promise.all([boot(11, 'balancer', ['lb-1']), boot(12, 'balancer', ['lb-2'])]);
    for (const name of BALANCERS) {
      const script = `mkdir /etc/sysconfig /etc/haproxy/conf.d && echo 'OPTIONS=""' >/etc/sysconfig/haproxy
        cat >/etc/systemd/system/haproxy.service && systemctl daemon-reload`;
      await lab.exec(name, script, { input: UNIT });
    }
    await write('/etc/haproxy/conf.d/theirs.cfg', OTHERS);
    await succeed('apply', inventory);
  });

  itBalances(inventory);

  it('serves what conf.d holds, and lets a raw line refer to it', async () => {
    const raw = { sections: 'frontend mine\n  mode http\n  bind :8081\n  default_backend theirs' };
    await succeed('apply', { ...inventory, loadBalancer: { raw } });
    for (const port of [8080, 8081]) expect((await get(`http://${BUSINESS}:${port}/`)).body).to.equal('w-1:80');
  });

  for (const [what, frontends, cause] of [
    ['a name', { theirs: { port: 8082, to: 'worker' } }, /haproxy -c failed.*conf\.d\/theirs\.cfg:1.*same name/s],
    ['a port', { mine: { port: 8080, to: 'worker' } }, /conf\.d\/theirs\.cfg:3 binds \*:8080 too/],
  ] as const) {
    it(`refuses ${what} that conf.d has too, before any reload`, async () => {
      const before = await workers();
      expect(failureOf(await provisionJson('apply', { ...inventory, loadBalancer: { frontends } }))).to.match(cause);
      expect(await workers()).to.eql(before);
    });
  }
}
