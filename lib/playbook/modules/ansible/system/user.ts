import { choice, flag, integer, off } from '../../../../document/fields.ts';
import { allProbes, known, mapProbe, type Probe } from '../../../../remote/probe.ts';
import { absentAccount, account as accountResource } from '../../../../resources/account.ts';
import type { AccountOptions } from '../../../../resources/account-fields.ts';
import { readAccount } from '../../../../resources/read-account.ts';
import type { Resource } from '../../../../resources/resource.ts';
import { generateKey, type KeyPlace, readKeyPair, sshKey } from '../../../../resources/ssh-key.ts';
import { defineModule, type ModuleContext, type Result, SLOT } from '../../module.ts';
import {
  account,
  alias,
  anyText,
  commaList,
  matching,
  nodePath,
  noEffect,
  required,
  typed,
  type Values,
} from '../../params.ts';
import { missingProgram } from './missing-program.ts';

export const accountNumber = integer(0, 2 ** 32 - 2);
export const notLocal = { ...off(), expected: 'false, since libuser is not supported' } as ReturnType<typeof off>;
export const ACCOUNTS = { slot: SLOT.scripts, closes: 'users' };

const NOT_LINUX = 'It is for systems other than Linux.';
const DAY_SECONDS = 86_400;
const days = integer(-1, 2 ** 31 - 1);
const field = matching(/^[^:\p{Cc}]*$/u, 'text without a colon', true);

const params = {
  name: required(account, 'user'),
  state: choice(['present', 'absent']),
  uid: accountNumber,
  uid_min: accountNumber,
  uid_max: accountNumber,
  non_unique: flag(),
  system: flag(),
  group: account,
  groups: commaList(matching(/^[^:,\p{Cc}]*$/u, 'the name or number of a group')),
  append: flag(),
  comment: field,
  shell: field,
  home: nodePath,
  create_home: alias(flag(), 'createhome'),
  move_home: flag(),
  skeleton: nodePath,
  umask: matching(/^[0-7]{1,4}$/, 'a mask in octal, such as "077"'),
  seuser: matching(/^\S+$/, 'a user of SELinux'),
  password: field,
  update_password: choice(['always', 'on_create']),
  password_lock: flag(),
  password_expire_min: days,
  password_expire_max: days,
  password_expire_warn: days,
  password_expire_account_disable: days,
  expires: typed('seconds since 1970, or -1', (given) =>
    /^-?\d+(\.\d*)?$/.test(String(given)) ? Number(given) : undefined,
  ),
  remove: flag(),
  force: flag(),
  generate_ssh_key: flag(),
  ssh_key_type: matching(/^[\w-]+$/, 'a type of key, such as ed25519'),
  ssh_key_bits: integer(0, 16_384),
  ssh_key_file: matching(/^[^~\p{Cc}]\P{Cc}*$/u, 'an absolute path, or one that starts at the home'),
  ssh_key_comment: anyText,
  ssh_key_passphrase: anyText,
  local: notLocal,
  authorization: noEffect(NOT_LINUX),
  hidden: noEffect(NOT_LINUX),
  login_class: noEffect(NOT_LINUX),
  profile: noEffect(NOT_LINUX),
  role: noEffect(NOT_LINUX),
};

type Given = Values<typeof params>;

export const user = defineModule({
  name: 'user',
  summary: 'Creates, changes or removes a user.',
  differences: [
    'A rollback removes a new user but not the home folder, which may hold files by then.',
    'It refuses to remove root or the user that provision logs in as, since no later run could undo that.',
    '`password_expire_account_disable` and `password_lock: false` are changes only when the account changes.',
    '`ssh_key_passphrase` is an argument of ssh-keygen, which other users of the node can see while it runs, and root in the record of the run.',
    '`local` can only be false, since libuser is not supported.',
  ],
  params,
  build(values, context) {
    const { name, state = 'present', force = false, remove = false, password } = values;
    if (state === 'absent') {
      if (['root', context.node.ssh.user].includes(name))
        context.refuse('name', `provision itself needs the user ${name}`, 'Log in as someone else.');
      const result = (isChanged: boolean): Result => ({ name, state, ...(isChanged && { force, remove }) });
      return { resources: [absentAccount(name, { force, remove })], placement: ACCOUNTS, result };
    }
    const {
      ssh_key_type: type = 'rsa',
      ssh_key_file: path = `.ssh/id_${type}`,
      ssh_key_passphrase: passphrase,
    } = values;
    const place = values.generate_ssh_key ? { user: name, path, passphrase } : undefined;
    const { append = false, move_home = false, create_home = true, system = false, groups } = values;
    return {
      resources: [accountResource(optionsOf(values)), ...(place ? [ownKey(place, type, values, context)] : [])],
      placement: ACCOUNTS,
      warnings:
        password && !/^([*!]+|!*\$.+\$[\w./=]+)$/.test(password)
          ? [`the password of ${name} is no hash, so nobody can log in with it`]
          : [],
      result: () => ({
        name,
        state,
        append,
        move_home,
        create_home,
        system,
        ...(groups && { groups: groups.join(',') }),
        ...(password !== undefined && { password: 'NOT_LOGGING_PASSWORD' }),
      }),
      afterwards: readResult(name, place),
    };
  },
});

/** `-K NAME=VALUE` for each of these that is given. */
export function loginDefaults(values: Record<string, string | number | undefined>): string[] {
  return Object.entries(values).flatMap(([key, value]) => (value === undefined ? [] : ['-K', `${key}=${value}`]));
}

function optionsOf(values: Given): AccountOptions {
  const { name, uid, group, append, comment, shell, home, skeleton, password, expires, seuser } = values;
  return {
    name,
    uid,
    group,
    append,
    comment,
    shell,
    home,
    skeleton,
    password,
    groups: values.groups?.flatMap((item) => item.trim() || []),
    nonUnique: values.non_unique,
    createHome: values.create_home ?? true,
    moveHome: values.move_home,
    keepsPassword: values.update_password === 'on_create',
    isLocked: values.password_lock,
    aging: {
      min: values.password_expire_min,
      max: values.password_expire_max,
      warn: values.password_expire_warn,
      inactive: values.password_expire_account_disable,
      expires: expires === undefined ? undefined : Math.floor(expires / DAY_SECONDS),
    },
    creation: [
      ...(values.system ? ['-r'] : []),
      ...(seuser ? ['-Z', seuser] : []),
      ...loginDefaults({ UMASK: values.umask, UID_MIN: values.uid_min, UID_MAX: values.uid_max }),
    ],
  };
}

function ownKey(place: KeyPlace, type: string, values: Given, { facts, node }: ModuleContext): Resource {
  const {
    force,
    ssh_key_bits: bits,
    ssh_key_comment: comment = `ansible-generated on ${facts()?.hostname ?? node.name}`,
  } = values;
  const scripts = [generateKey(place, type, bits, comment)];
  return sshKey(place, { scripts, force }, ({ privateFile, publicFile, hasKeygen }) => {
    const exists = (privateFile ?? publicFile) !== undefined;
    if (exists && !force) return undefined;
    const unmet = hasKeygen ? undefined : missingProgram('ssh-keygen', 'openssh-client');
    return { action: exists ? 'replace' : 'create', summary: `${type} key`, scripts, unmet };
  });
}

function readResult(name: string, place: KeyPlace | undefined): Probe<Result> {
  return mapProbe(
    allProbes([readAccount(name), place ? readKeyPair(place) : known(undefined)]),
    ([{ account: live }, pair]) => {
      const { key, published } = pair ?? {};
      const comment = published?.split(' ').slice(2).join(' ') || 'no comment';
      return {
        ...(live && {
          uid: Number(live.uid),
          group: Number(live.gid),
          comment: live.comment,
          home: live.home,
          shell: live.shell,
        }),
        ...(pair && { ssh_key_file: pair.path, ssh_public_key: published ?? null }),
        ...(key && { ssh_fingerprint: `${key.bits} ${key.fingerprint} ${comment} (${key.type.toUpperCase()})` }),
      };
    },
  );
}
