// What is not compared, since it differs between two runs of one tool, or is a tool's own. docs/lab.md lists it too.
const PATHS = [
  /^\/(dev|proc|run|sys)$/,
  /^\/var\/(log|cache|backups)\/./,
  /^\/var\/lib\/(apt|dpkg|ucf|sudo|wtmpdb|lastlog|private|provision|dbus|PackageKit)(\/|$)/,
  /^\/var\/lib\/(chrony|containerd|fail2ban|ntpsec|systemd)\/(?!linger)/,
  /^\/var\/(lib\/haproxy\/stats|lib\/postfix\/master\.lock|spool\/postfix\/pid\/master\.pid)$/,
  /^\/var\/lib\/postgresql\/\d+\/main\/(base\/|global\/|pg_wal\/|postmaster\.pid$)/,
  // Packages make these from random numbers or the time.
  /^\/etc\/(ssl\/(certs|private)\/ssl-cert-snakeoil\.(pem|key)|aliases\.db|sasldb2)$/,
  // Ansible's `backup: true`. provision keeps its backups with the run.
  /\.\d+\.\d{4}-\d\d-\d\d@\d\d:\d\d:\d\d~$/,
  /^\/(var\/)?tmp\/(systemd-private-|ansible[-_.]|provision[-.]|\.[\w-]+-unix$)/,
  /\/(\.ansible|\.ansible_async|\.sudo_as_admin_successful|__pycache__)(\/|$)/,
  /^\/etc\/((passwd|group|shadow|gshadow|subuid|subgid)-|\.pwd\.lock|\.updated|ld\.so\.cache)$/,
];
const SETTINGS = [
  /^unit (provision|run-|user@|user-runtime-dir@|session-|tmp-)/,
  // These start when something asks for them, and end when they are idle.
  /^unit (systemd-(hostnamed|timedated|localed)|packagekit|polkit)\.service$/,
  /^sysctl .*(nf_conntrack_count|tcp_fastopen_key|netdev_rss_key)$/,
];
const GENERATED_KEY = /^\/etc\/ssh\/ssh_host_(rsa|ecdsa)_key(\.pub)?$/;

export const isLeftOut = (path: string) => PATHS.some((pattern) => pattern.test(path));
export const isSettingLeftOut = (name: string) => SETTINGS.some((pattern) => pattern.test(name));

export function stableText(path: string, text: string) {
  if (GENERATED_KEY.test(path)) return 'a generated key\n';
  if (path === '/etc/shadow') return text.replaceAll(/^([^:]*:[^:]*):\d{5}:/gm, '$1:DAY:');
  // cron's own heading names a temporary file and the time.
  if (path.startsWith('/var/spool/cron/')) return text.replace(/^# \(.* installed on .*\)$/m, '# (installed)');
  if (path.startsWith('/etc/pam.d/')) return text.replace(/(?<=^# Updated by Ansible) - .*/m, '');
  return text;
}
