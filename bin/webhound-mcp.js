#!/usr/bin/env node
// The same launcher as `webhound`, with a first word that picks the program for clients of the hosted service.
import { fileURLToPath } from 'node:url';

const launcher = new URL('webhound.js', import.meta.url);
process.argv.splice(1, 1, fileURLToPath(launcher), 'webhound-mcp');
import(launcher.href);
