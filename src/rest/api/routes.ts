import { accountRoutes } from './account.ts';
import { collectionRoutes } from './collection.ts';
import { memoryRoutes } from './memory.ts';
import { readingRoutes } from './reading.ts';
import { recheckRoutes } from './rechecking.ts';
import type { Route } from './route.ts';
import { runningRoutes } from './running.ts';
import { sharingRoutes } from './sharing.ts';
import { steeringRoutes } from './steering.ts';

/** Every JSON route. The first that matches answers, so /sessions/search comes before /sessions/:session_id. */
export const routes: Route[] = [
  ...accountRoutes,
  ...runningRoutes,
  ...collectionRoutes,
  ...readingRoutes,
  ...recheckRoutes,
  ...steeringRoutes,
  ...sharingRoutes,
  ...memoryRoutes,
];
