import { sql } from 'kysely';
import { readSettings } from '../src/settings.ts';
import { openStore } from '../src/store/store.ts';
import {rankByKeyword,rankByMeaning} from '../src/memory/rankings.ts';
import {gistOf} from '../src/memory/gist.ts';
const store=await openStore(readSettings({WEBHOUND_HOME:'/tmp/memscratch/home'}));const {db}=store;
const cpu=()=>{const u=process.cpuUsage();return (u.user+u.system)/1000};
async function t(n,f){for(let i=0;i<25;i++)await f();const c=cpu();for(let i=0;i<8;i++)await f();console.log(n,((cpu()-c)/8).toFixed(1))}
let last;const spy=db.withPlugin({transformQuery:a=>{last=db.getExecutor().compileQuery(a.node,a.queryId);return a.node},transformResult:async a=>a.result});
const ex=async()=>console.log((await db.executeQuery({...last,sql:'explain (analyze,buffers,timing off,costs off) '+last.sql})).rows.map(r=>r['QUERY PLAN'].slice(0,130)).join('\n'));
const e={model:'random',vector:Float32Array.from({length:384},()=>Math.random()/10)};
for(const filters of [{},{tags:['project-1']}]){const s={ownerId:'bench',filters};
await t('vec',()=>rankByMeaning(spy,s,e,100));await ex();await t('kw',()=>rankByKeyword(spy,s,['fog','gok','pob','dofog','kokok','dofogok'],100));await ex()}
await t('gist',()=>gistOf(db,'bench','where did Zorro put the red hat'));
console.log((await sql`select current_setting('shared_buffers') b, pg_relation_size('memories') s, pg_total_relation_size('memories') t`.execute(db)).rows);
await store.close();
