// Most of a short run is the start of Node and of the program, and a lab test makes dozens of runs.
import { type ChildProcess, fork } from 'node:child_process';
import { once } from 'node:events';

const idle: ChildProcess[] = [];

/** Runs the program in a process that has run it before, where one is idle. */
export async function runReused(program, args, { cwd, env }) {
  const child = idle.pop() ?? start(program);
  const finished = new AbortController();
  child.ref();
  child.send({ args, cwd, env });
  const [result] = await Promise.race([
    once(child, 'message', finished),
    once(child, 'exit', finished).then(([status]) => {
      throw new Error(`provision ${args.join(' ')} ended its process with ${status}`);
    }),
  ]).finally(() => finished.abort());
  child.unref();
  idle.push(child);
  return result;
}

function start(program) {
  const options = { env: {}, execArgv: [], stdio: ['ignore', 'ignore', 'inherit', 'ipc'] };
  const child = fork(new URL('reused-cli.cjs', import.meta.url), [program], options);
  // An idle process must not keep this one alive. It ends with its channel.
  child.channel.unref();
  return child;
}
