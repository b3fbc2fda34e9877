// Runs the built program once for each message. A run ends when nothing is left to wait for, as its own process would.
const program = process.argv[2];
let output;

for (const name of ['stdout', 'stderr']) {
  process[name].write = (text) => {
    output[name] += text;
    return true;
  };
}

process.on('message', ({ args, cwd, env }) => {
  process.chdir(cwd);
  output = { stdout: '', stderr: '' };
  for (const name of Object.keys(process.env)) delete process.env[name];
  Object.assign(process.env, env);
  process.argv = [process.execPath, program, ...args];

  process.channel.unref();
  process.once('beforeExit', () => {
    process.channel.ref();
    process.send({ ...output, exitCode: process.exitCode });
  });
  delete require.cache[program];
  require(program);
});
