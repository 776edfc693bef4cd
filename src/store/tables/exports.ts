export interface ExportTables {
  /** `page` is the HTML as it was published, made by `pack`. */
  share_links: { session_id: string; token: string; page: Uint8Array };
}
