import type { Tool } from './tool.ts';
import { account } from './tools/account.ts';
import { addBudget } from './tools/add-budget.ts';
import { addSidecarNotes } from './tools/add-sidecar-notes.ts';
import { alphaxivFulltext } from './tools/alphaxiv-fulltext.ts';
import { alphaxivLookup } from './tools/alphaxiv-lookup.ts';
import { arxivSearch } from './tools/arxiv-search.ts';
import { bookSearch } from './tools/book-search.ts';
import { checkCitations } from './tools/check-citations.ts';
import { deleteSession } from './tools/delete-session.ts';
import { diagnose } from './tools/diagnose.ts';
import { exportSession } from './tools/export-session.ts';
import { fetchPage } from './tools/fetch-page.ts';
import { fetchPdf } from './tools/fetch-pdf.ts';
import { fetchStealth } from './tools/fetch-stealth.ts';
import { find } from './tools/find.ts';
import { getClaims } from './tools/get-claims.ts';
import { getDefaults } from './tools/get-defaults.ts';
import { getEvidencePack } from './tools/get-evidence-pack.ts';
import { getOutput } from './tools/get-output.ts';
import { getSession } from './tools/get-session.ts';
import { getShareableLink } from './tools/get-shareable-link.ts';
import { getSources } from './tools/get-sources.ts';
import { githubSearch } from './tools/github-search.ts';
import { health } from './tools/health.ts';
import { help } from './tools/help.ts';
import { huggingfaceSearch } from './tools/huggingface-search.ts';
import { listSessions } from './tools/list-sessions.ts';
import { listSidecarNotes } from './tools/list-sidecar-notes.ts';
import { manageFiles } from './tools/manage-files.ts';
import { memoryErase, memoryForget, memoryRestore, memorySupersede } from './tools/memory/change.ts';
import { memoryGet, memoryList, memorySearch } from './tools/memory/read.ts';
import { memoryWrite, memoryWriteBulk } from './tools/memory/write.ts';
import { onboarding } from './tools/onboarding.ts';
import { recheck } from './tools/recheck.ts';
import { resume } from './tools/resume.ts';
import { revokeShareLink } from './tools/revoke-share-link.ts';
import { saveReport } from './tools/save-report.ts';
import { scholarSearch } from './tools/scholar-search.ts';
import { searchSessions } from './tools/search-sessions.ts';
import { sendMessage } from './tools/send-message.ts';
import { setBudget } from './tools/set-budget.ts';
import { setDefaults } from './tools/set-defaults.ts';
import { startDataset } from './tools/start-dataset.ts';
import { startReport } from './tools/start-report.ts';
import { stop } from './tools/stop.ts';
import { uninstall } from './tools/uninstall.ts';
import { updateSidecarNote } from './tools/update-sidecar-note.ts';
import { uploadFile } from './tools/upload-file.ts';
import { wait } from './tools/wait.ts';
import { watch } from './tools/watch.ts';
import { webSearch } from './tools/web-search.ts';

/** Every tool, as data. Importing this starts nothing. */
export const tools: Tool[] = [
  health,
  account,
  getDefaults,
  setDefaults,
  onboarding,
  help,
  uninstall,
  find,
  startReport,
  startDataset,
  watch,
  wait,
  getOutput,
  getClaims,
  getSources,
  getEvidencePack,
  exportSession,
  getShareableLink,
  revokeShareLink,
  checkCitations,
  recheck,
  saveReport,
  getSession,
  diagnose,
  uploadFile,
  manageFiles,
  listSessions,
  searchSessions,
  deleteSession,
  addSidecarNotes,
  listSidecarNotes,
  updateSidecarNote,
  sendMessage,
  stop,
  resume,
  addBudget,
  setBudget,
  fetchPage,
  fetchPdf,
  webSearch,
  fetchStealth,
  scholarSearch,
  githubSearch,
  huggingfaceSearch,
  arxivSearch,
  alphaxivLookup,
  alphaxivFulltext,
  bookSearch,
  memoryWrite,
  memoryWriteBulk,
  memorySearch,
  memoryList,
  memoryGet,
  memorySupersede,
  memoryForget,
  memoryRestore,
  memoryErase,
];
