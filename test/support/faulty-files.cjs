// Preloaded into a process or a thread, to give its files the rules of Windows or the faults of a failing disk.
const fs = require('node:fs');
const { syncBuiltinESMExports } = require('node:module');

const refusal = (code) => Object.assign(new Error(`${code}: injected`), { code });
const { fsyncSync, renameSync, writeSync } = fs;
/** The file that FAULT_FILE names holds a call and an error's code, for as long as that call is to fail. */
function injectFault(call) {
  const path = process.env.FAULT_FILE;
  const [failing, code] = path && fs.existsSync(path) ? fs.readFileSync(path, 'utf8').split(' ') : [];
  if (failing === call) throw code ? refusal(code) : new Error('an exception with no code');
}

const openFiles = () =>
  fs.readdirSync('/proc/self/fd').flatMap((fd) => {
    try {
      return fs.readlinkSync(`/proc/self/fd/${fd}`);
    } catch {
      return [];
    }
  });

fs.fsyncSync = (fd) => {
  if (process.env.WINDOWS_RULES && fs.fstatSync(fd).isDirectory()) throw refusal('EPERM');
  injectFault('fsync');
  fsyncSync(fd);
};
fs.writeSync = (...args) => {
  injectFault('write');
  return writeSync(...args);
};
// Windows neither renames a folder that has an open file in it, nor replaces an open file.
fs.renameSync = (from, to) => {
  const isInTheWay = (path) => path.startsWith(`${from}/`) || path === to;
  if (process.env.WINDOWS_RULES && process.platform === 'linux' && openFiles().some(isInTheWay)) throw refusal('EPERM');
  renameSync(from, to);
};
syncBuiltinESMExports();
