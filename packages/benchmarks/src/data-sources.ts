import type { DataSource } from '@daa/spec';

/** The upstream files that each benchmark reads. */
export const dataSources: DataSource[] = [
  {
    name: 'plancraft',
    repository: 'gautierdag/plancraft',
    commit: '5ab294e64b25ce9082baa396d4b7f8a4ae05fa42',
    licence: 'MIT',
    files: pinned(`
      60647c7a10c1e2df93fa539028c7ca351fb6cec394ec4dc4e4d03cb76e47284d  LICENSE
      e2359f60c015b990859860788992408e587dffc8d710275a1a9f319fbfed00ce  plancraft/data/test.json
      e4d6442763ea22098741e709388550c8cd43e8614ac89abb1959a046e75aa909  plancraft/data/test.small.easy.json
      7942c01b5adda2544c5cfade715fbb6280c885e286c884f9315a56748495d308  plancraft/data/test.small.json
      6ac648167901760ba93ca45769c338274360b76d41d81acc4faa0f80503de872  plancraft/data/train.json
      213a0089aa943508bfc615f56f39889eeb242da4fb0b6af24233fe0999332f6e  plancraft/data/val.json
      f73126a9ea635c6d8d229f3cc6716a382930b14b24bb71c4c07a101b1813afa5  plancraft/data/val.small.easy.json
      efa13d1056a58c3432028920f7b7be21b96f70e7ba29badd2a45ef471861920a  plancraft/data/val.small.json
      9323883a1f360934cc3061084bad24e64e8cfba7e4126603a06027be2dd9c799  plancraft/environment/assets/constants.json
    `),
    archive: {
      folders: ['plancraft/environment/recipes', 'plancraft/environment/tags'],
      sha256: '23ae63cbf6f07f2ac48e02901cd767a3a241eafae0f972d0c6f9f7e20da9eef5',
    },
  },
  {
    name: 'financebench',
    repository: 'patronus-ai/financebench',
    commit: 'cc39aeb4afdf33909ee1412188bf89035950c2eb',
    licence: 'no licence file; widely stated to be CC-BY-NC-4.0',
    files: pinned(`
      a5a2aa673e573e55675fc3c0f9aa38c1cf59d2abc91edb077534f71f10a71877  data/financebench_open_source.jsonl
      e38452ddbc848aec2fc3ff116ef169ad2167bfaf0dc49ec0a1c19320dd6efc3a  results/claude-2_inContext.jsonl
      2f481b9cd8a298d14310fa973ea9e7ab15a16c1f6d01a03d756d9433efff7aa7  results/claude-2_inContext_reverse.jsonl
      166e4ca04ea4c96dd360ca0618af20873dda361ccad0a8d74af4736dd49e523c  results/gpt-4-1106-preview_closedBook.jsonl
      28a35b93b9f92e0b095c38f63e778f7b5a510def8f37e2d49e4504711059e222  results/gpt-4-1106-preview_inContext.jsonl
      6cec692b591a1c18d58590ccdcbbb9d54eef61fcb04597c49b3c884b2f3a4e5e  results/gpt-4-1106-preview_inContext_reverse.jsonl
      b07efa7daa2adfe706515ea6c05e207ff59d790e0161fd3f9f9208489ec9b3b2  results/gpt-4-1106-preview_oracle.jsonl
      53fff466396bb0d41bde247c2ca54c2367a5f5b87f9dbedbc7823a0c2512fe6d  results/gpt-4-1106-preview_oracle_reverse.jsonl
      c9eff87569a517fe5df8b23ea2ae0ad031dff21b1e944f3180abe0be11498f43  results/gpt-4-1106-preview_sharedStore.jsonl
      551308ab7990343d334df678fa82c4743495732f8329c573853bb0627ed7fb5f  results/gpt-4-1106-preview_singleStore.jsonl
      beb885621520e4a781a187ddcd9f96c5dc2439d5e04be672f718aa44ac579c5c  results/gpt-4_closedBook.jsonl
      95e90e5098f121856676888847ef308e07c0b2f6c3cb27d2ffb90fc65726c497  results/gpt-4_oracle.jsonl
      622f0286a9d92c08e65678d3225dc4f8f9baff8f1a99a9bff700379036cdd564  results/gpt-4_oracle_reverse.jsonl
      7d2d610fbe0221358d2347592b7443a1741a975f6c74116ec2ccf6517001e13e  results/gpt-4_sharedStore.jsonl
      3863ee6497d7100767bd4522e5cac260c6b716eb106135154f877941f200d86d  results/gpt-4_singleStore.jsonl
      4023cad21a2b2bdb61685ec393026c222b8246b2f903f13203c441d5b208033e  results/llama2_sharedStore.jsonl
      04a891aaf048ff50a474aeef887447044f5e7f9ca303a754a16b2b4d6dd07b71  results/llama2_singleStore.jsonl
    `),
  },
  {
    name: 'browsecomp-plus',
    repository: 'texttron/BrowseComp-Plus',
    commit: '97c637cebfd93965b28f93199e27abfd1dcc5de6',
    licence: 'no licence file',
    files: pinned(`
      a6f594975be57339de9e4e9f67f13c044f647feda77c0b84c45a1581e3041bd1  topics-qrels/qrel_evidence.txt
      b875af4a745712bee7a94f464ed989232f8c77977c31824428470e11dcb28c73  topics-qrels/qrel_golds.txt
    `),
  },
  {
    name: 'workbench',
    repository: 'olly-styles/WorkBench',
    commit: '42f1b6dc18986f47701ca83de2d63dd4f95c59a0',
    licence: 'MIT',
    files: pinned(`
      e8bbcabb0cf6834062d9aec616ff9b52ee8c7ac2ff3e9f02a5a996e82717e26b  LICENSE
      9f02ac1311812721fa4d521aaf91e2d3a4320d1409cfd5b43f130ee476cae709  data/processed/analytics_data.csv
      9f029b17eb05e6b837946b50f15b63e59c939a544ba293075d98ac301554d636  data/processed/calendar_events.csv
      8632a748512e2c4e1ad7ffa6669efb1ce73bcfe9600f976a99af6e6c46e79297  data/processed/customer_relationship_manager_data.csv
      35c0a3af40acddc9aa48d0289e75cc44785e33abedfa3e48ca3f7b2fb679f4c3  data/processed/emails.csv
      ef4941767aa7ec5c85f481d90d9fc9aef9f7424d972701d2149e0ef55e56b07d  data/processed/project_tasks.csv
      aa45a14f2edac0bc8ed6cefd14d21ce677e5ad7fceb584ed8eff3ed61c4859bd  data/processed/queries_and_answers/analytics_queries_and_answers.csv
      fefb61e1a78bc2042befdb5703287a398aa4d8e8749bbf8badce8e6dd3ee9185  data/processed/queries_and_answers/calendar_queries_and_answers.csv
      20e34dffd61654b0302991a8222b13408a622de86d5d5fac10b7c4ffe5f45a76  data/processed/queries_and_answers/customer_relationship_manager_queries_and_answers.csv
      f260be0ab34983675dbee1c313662e3882464198ac9146e1fa86b1920aa93b86  data/processed/queries_and_answers/email_queries_and_answers.csv
      d04c2bf8c2c286d7fd26336f4d7deeca0ba402b28ed32e888e5c7796f1e50618  data/processed/queries_and_answers/multi_domain_queries_and_answers.csv
      01fe40615b65836e0c2a4ecd21e96b33b5e2ffad70f40f43c72081c37adb8945  data/processed/queries_and_answers/project_management_queries_and_answers.csv
      d9227ee1a072e528c3735afea166a56e5d2e88f4c98dc7a0beba035ff0efcc2a  data/raw/email_addresses.csv
    `),
  },
];

/** Reads a listing as `sha256sum` prints it. */
function pinned(listing: string): DataSource['files'] {
  return [...listing.matchAll(/(\S+) {2}(\S+)/g)].map(([, sha256, path]) => ({ path: path!, sha256: sha256! }));
}
