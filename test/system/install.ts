// A process of its own, as the install folder follows from the user's home folder.
import { installCopy } from '../../src/cli/install/copy.ts';
import { launcherPath, makeCurrent } from '../../src/cli/install/layout.ts';

makeCurrent(await installCopy(process.argv[2]));
console.log(launcherPath());
