import { execFile } from 'node:child_process';
import { resolve } from 'node:path';

/** Resolves whatever the exit code. `output` has both streams. */
export function attempt(file: string, args: string[], { input = '', ...options } = {}) {
  return new Promise<{ code; stdout: string; output: string }>((done) => {
    const child = execFile(
      file,
      args,
      { env: process.env, maxBuffer: 2 ** 26, ...options },
      (error, stdout, stderr) =>
        done({ code: error ? (error.code ?? error.signal) : 0, stdout, output: stdout + stderr }),
    );
    child.stdin.on('error', () => undefined).end(input);
  });
}

export async function succeed(file: string, args: string[], options = {}) {
  const { code, stdout, output } = await attempt(file, args, options);
  if (code !== 0) throw new Error(`${file} ${args.join(' ')} ended with ${code}:\n${output}`);
  return stdout;
}

/** The built command, with no settings but these. */
export function thornbill(args: string[], env = {}) {
  const { NODE_OPTIONS } = process.env;
  return attempt(process.execPath, [resolve('dist/thornbill/main.js'), ...args], {
    env: { NODE_OPTIONS, ...env },
  });
}
