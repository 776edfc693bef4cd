import type { Models } from '../../../models/contract.ts';
import { EFFORT_PRICES } from '../../../money.ts';
import type { Desk, Engine } from '../../engine.ts';
import { extractiveEngine } from '../extractive/engine.ts';
import { readCells } from './cells.ts';
import { judge } from './judge.ts';
import { plan } from './plan.ts';
import { openWorkshop } from './workshop.ts';
import { write } from './write.ts';

/** The share of the research money that is kept from searching, so that what is found can be read by a model. */
const READING_SHARE = 0.5;
const ONE_SEARCH = EFFORT_PRICES.search + 4 * EFFORT_PRICES.page;

/** Research with language models. It builds on the extractive engine, which also takes over any step that fails. */
export function createModelEngine(models: Models): Engine {
  const at = (desk: Desk) => openWorkshop(models, desk);
  return {
    name: 'model',
    outline: extractiveEngine.outline,
    extract: extractiveEngine.extract,
    holdBack(desk) {
      const { keep, budget, state } = at(desk);
      const left = budget - state.spent;
      const wanted = Math.ceil(keep + (left - keep) * READING_SHARE);
      // However small the budget, a session has something to read.
      return Math.max(0, state.searches.length === 0 ? Math.min(wanted, left - ONE_SEARCH) : wanted);
    },
    plan: (desk) => plan(at(desk)),
    judge: (desk) => judge(at(desk)),
    write: (desk) => write(at(desk)),
    readCells: (blanks, desk) => readCells(blanks, at(desk)),
  };
}
