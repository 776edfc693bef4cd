/** Windows has no SIGTERM. It sends SIGHUP when the console is closed, and SIGBREAK for Ctrl-Break. */
const STOP_SIGNALS = process.platform === 'win32' ? ['SIGINT', 'SIGHUP', 'SIGBREAK'] : ['SIGINT', 'SIGTERM'];

/** Gives the signal's name. A second signal has its usual effect, and ends the process at once. */
export function firstSignal(): Promise<string> {
  return new Promise((resolve) => {
    const onSignal = (name: string) => {
      for (const signal of STOP_SIGNALS) process.off(signal, onSignal);
      resolve(name);
    };
    for (const signal of STOP_SIGNALS) process.on(signal, onSignal);
  });
}
