#!/usr/bin/env node
// Starts the binary from the package that npm chose for this machine.
const { spawn } = require('node:child_process');

const name = `precedent-cli-${process.platform}-${process.arch}`;

/** @returns {string} */
function binary() {
  try {
    return require.resolve(`${name}/precedent`);
  } catch {
    console.error(
      `error: ${name} is not installed. Precedent runs on Linux, and on Windows under WSL; ` +
        'there, install it again without --omit=optional',
    );
    return process.exit(3);
  }
}

const child = spawn(binary(), process.argv.slice(2), { stdio: 'inherit' });
// A terminal sends Ctrl-C to the child too, and a second one would stop it from tidying up.
process.on('SIGINT', () => process.stdin.isTTY || child.kill('SIGINT'));
process.on('SIGTERM', () => child.kill('SIGTERM'));
child.on('error', (error) => {
  console.error(`error: Precedent cannot start (${error.message}); install it again`);
  process.exit(3);
});
child.on('exit', (code, signal) => process.exit(code ?? 128 + require('node:os').constants.signals[signal ?? 'SIGKILL']));
