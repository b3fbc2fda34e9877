import type { SshData } from '../../inventory/schema.ts';
import { JUMP_KEY_REMEDY, jumpOf } from '../nodes.ts';
import { secretOf } from '../secrets.ts';
import type { Value } from '../value.ts';
import { splitWords } from './ini.ts';
import type { HostView } from './variables.ts';

export function loginOf(host: HostView): SshData {
  const connection = host.get('ansible_connection');
  if (!/^(ssh|smart|paramiko|$)/.test(connection.text() ?? '')) connection.drop('Nodes are always reached over SSH.');
  const method = host.get('ansible_become_method');
  if ((method.text() ?? 'sudo') !== 'sudo') method.drop('Log in as root, or as a user with sudo.');
  return {
    user: host.get('ansible_user', 'ansible_ssh_user').text(),
    port: host.get('ansible_port', 'ansible_ssh_port').integer(),
    identityFile: host.get('ansible_ssh_private_key_file', 'ansible_private_key_file').localPath(),
    password: secretOf(host.get('ansible_password', 'ansible_ssh_pass', 'ansible_ssh_password'), 'SSH_PASSWORD'),
    sudoPassword: secretOf(
      host.get('ansible_become_password', 'ansible_become_pass', 'ansible_sudo_pass'),
      'SUDO_PASSWORD',
    ),
    ...readArguments(host.get('ansible_ssh_args')),
    ...readArguments(host.get('ansible_ssh_common_args')),
    ...readArguments(host.get('ansible_ssh_extra_args')),
    host: host.get('ansible_host', 'ansible_ssh_host').text() ?? host.name,
  };
}

/** Jump hosts and the host key policy, from arguments for ssh. */
function readArguments(value: Value): SshData {
  const ssh: SshData = {};
  const words = splitWords(value.text() ?? '') ?? value.note('not carried over: a quote in it is not closed');
  for (const [flag, argument] of optionsIn(words ?? [])) {
    const [name = '', setting = ''] = flag === '-o' ? argument.split(/[= ](.*)/s) : [flag, argument];
    const jump = /^(-J|ProxyJump)$/i.test(name)
      ? setting
      : /^ProxyCommand$/i.test(name) && jumpOfCommand(setting, value);
    if (jump) ssh.jump = jump;
    else if (/^StrictHostKeyChecking$/i.test(name)) {
      // Without a policy, provision asks too.
      if (!/^ask$/i.test(setting))
        ssh.hostKeyPolicy = /^(no|off|false|accept-new)$/i.test(setting) ? 'accept-new' : 'strict';
      if (/^(no|off|false)$/i.test(setting))
        value.note('host keys were not checked; now new ones are accepted and changed ones refused');
    } else if (/^(Control|-[Cq]$)/i.test(name)) value.origin.source.left.push(`the SSH option ${name}`);
    else value.note(`not carried over: ${name}`, 'Put it in ~/.ssh/config.');
  }
  return ssh;
}

function jumpOfCommand(command: string, value: Value): string | undefined {
  const [program, ...words] = splitWords(command) ?? [];
  const options = new Map(optionsIn(words));
  if (program !== 'ssh' || !options.has('-W')) return undefined;
  if (options.has('-i')) value.note("not carried over: the jump host's key", JUMP_KEY_REMEDY);
  for (const [flag] of optionsIn(words).filter(([other]) => !/^(-[Wilpq]|)$/.test(other)))
    value.note(`not carried over: the jump host's option ${flag}`, 'Put it in ~/.ssh/config.');
  const [host, user = options.get('-l')] = options.get('')?.split('@').toReversed() ?? [];
  return jumpOf(user, host, Number(options.get('-p')));
}

/** Each flag with its argument. The flag of an operand is empty. */
function optionsIn(words: string[]): [string, string][] {
  const rest = [...words];
  const options: [string, string][] = [];
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    const takesArgument = /^-[BbcDEeFIiJLlmOopRSWw]/.test(word);
    if (takesArgument) options.push([word.slice(0, 2), word.slice(2) || (rest.shift() ?? '')]);
    else options.push(word.startsWith('-') ? [word, ''] : ['', word]);
  }
  return options;
}
