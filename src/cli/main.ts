import { createProgram } from './program.ts';
import { explain, tell } from './terminal.ts';

// A reader that has seen enough, such as `head`, closes the pipe. That is no failure.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code === 'EPIPE') return;
  tell(`The output could not be written (${error.message}). Send it somewhere else and try again.`);
  process.exitCode = 1;
});
// With stderr gone there is nobody left to tell, and the work can go on.
process.stderr.on('error', () => {});

try {
  const [first, ...rest] = process.argv.slice(2);
  // That executable and its shim put their name first.
  if (first === 'webhound-mcp')
    await (await import('./hosted-program.ts')).createHostedProgram().parseAsync(rest, { from: 'user' });
  else await createProgram().parseAsync();
} catch (error) {
  tell(explain(error));
  if (process.env.WEBHOUND_LOG === 'debug') console.error(error);
  process.exitCode = 1;
}
