import { execa } from 'execa';
import { attachLab, labInventory, waitFor } from '../harness/index.ts';

const lab = attachLab();
let requests = 0;

export const SITE = 'https://www.corp.test';

/** The lab's proxy and CA for a few nodes, with no load balancer. `proxy` is merged over the open proxy's keys. */
export function proxyInventory(names, { proxy = {}, ...sections } = {}) {
  const { cluster, ssh, nodes, caCertificates, proxy: open } = labInventory(lab);
  return {
    cluster: { ...cluster, endpoint: undefined },
    ssh,
    nodes: nodes.filter(({ name }) => names.includes(name)),
    proxy: proxy && { ...open, ...proxy },
    caCertificates,
    ...sections,
  };
}

/** The keys for the port that demands a login. */
export function withLogin(username, password, more = {}) {
  return { http: lab.authProxyUrl, https: lab.authProxyUrl, username, password, ...more };
}

/** A URL that no other request has had, so that it can be found in Squid's log. */
export function freshUrl(site = SITE) {
  return `${site}/${process.pid}-${++requests}.`;
}

/** Waits for Squid to log a request that contains the text, after its first `since` lines. */
export async function logged(text, since = 0) {
  const line = await waitFor(
    `Squid to log ${text}`,
    () =>
      lab
        .proxyLog()
        .slice(since)
        .findLast((entry) => entry.includes(text)),
    { timeout: 10_000 },
  );
  const [client, status, , , user] = line.split(' ');
  return { client, status: Number(status), user };
}

/** Runs as ops with an empty environment and without PAM, so that only the profile can supply a proxy. */
export function inLoginShell(name, command, options?) {
  return lab.exec(name, 'setpriv --reuid ops --regid ops --init-groups env -i bash -l', { input: command, ...options });
}

/** Runs through sshd, which reads /etc/environment and no profile. */
export function overSsh(name, command) {
  const options = ['-F', '/dev/null', '-i', lab.identityFile, '-o', `UserKnownHostsFile=${lab.knownHostsFile}`];
  return execa('ssh', [...options, `ops@${lab.node(name).address}`, command], { stdin: 'ignore' });
}

/** Installs and starts units in place of programs that the lab lacks. Each runs the command, and then stays up. */
export function startStandIns(name, units, command = 'true') {
  const files = units.map((unit) => `/etc/systemd/system/${unit}.service`).join(' ');
  return lab.exec(name, `tee ${files} >/dev/null && systemctl daemon-reload && systemctl restart ${units.join(' ')}`, {
    input: `[Service]\nExecStart=/bin/sh -c '${command}; exec sleep infinity'\n`,
  });
}

/** The proxy variables of a unit's running process. */
export async function variablesHeldBy(name, unit) {
  const { stdout } = await lab.exec(name, `tr '\\0' '\\n' </proc/$(systemctl show -P MainPID ${unit})/environ`);
  return Object.fromEntries([...stdout.matchAll(/^(\w+_proxy)=(.*)$/gim)].map(([, key, value]) => [key, value]));
}

/** What differs on the disk from a bare node, apart from provision's own records. */
export function filesOf(name) {
  return Object.fromEntries(Object.entries(lab.snapshot(name)).filter(([path]) => !path.includes('var/lib/provision')));
}

/** The first failure of a report as one text. */
export function failureOf(report) {
  const { error, output, remedy } = report.nodes.find((node) => node.error) ?? {};
  return [error, output, remedy].join('\n');
}
