/** Runs a command that connects nowhere inside this process, which is much faster than starting the program. */
export async function offline(args, { env = {}, cwd = process.cwd() } = {}) {
  // Mocha loads static imports with require. The commands are imported, and must share main's error classes.
  const { main } = await import('../../lib/cli/main.ts');
  const output = { stdout: '', stderr: '' };
  const before = { env: process.env, cwd: process.cwd() };
  process.env = { PATH: before.env.PATH, HOME: before.env.HOME, ...env };
  process.chdir(cwd);
  for (const name of Object.keys(output)) {
    process[name].write = (text) => Boolean((output[name] += text));
  }
  if (!('FORCE_COLOR' in env)) process.env.NO_COLOR = '1';
  try {
    const exitCode = await main(typeof args === 'string' ? args.split(' ') : args);
    return { ...output, exitCode };
  } finally {
    for (const name of Object.keys(output)) delete process[name].write;
    process.chdir(before.cwd);
    process.env = before.env;
  }
}
