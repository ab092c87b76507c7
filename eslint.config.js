import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import typescript from 'typescript-eslint';

const standalone = ['encoder', 'diversity', 'policy-ppo', 'retry', 'providers', 'sim', 'benchmarks'];

const kits = ['spec', 'stats', 'io'];

/** The DAA packages that each folder's source may import. */
const graph = {
  'packages/spec': ['io'],
  'packages/report': [],
  'packages/stats': ['spec'],
  'packages/io': [],
  ...Object.fromEntries(standalone.map((name) => [`packages/${name}`, kits])),
  'packages/engine': [...kits, 'retry', 'policy-ppo'],
  'packages/router': [...kits, 'engine', 'diversity', 'policy-ppo'],
  'packages/training': [
    ...kits,
    'engine',
    'router',
    'retry',
    'encoder',
    'diversity',
    'policy-ppo',
    'providers',
    'report',
  ],
  'packages/core': [...kits, 'engine', 'router', 'encoder', 'diversity'],
  'apps/bench': [...kits, 'core', 'engine', 'diversity', 'policy-ppo', 'benchmarks', 'training', 'report'],
  'apps/gateway': [...kits, 'core', 'engine', 'router', 'providers', 'report'],
  'apps/cli': [...kits, ...standalone, 'engine', 'router', 'training', 'report', 'core', 'bench', 'gateway'],
};

const graphRules = Object.entries(graph).map(([folder, allowed]) => {
  const names = [folder.split('/')[1], ...allowed].join('|');
  const forbidden = String.raw`^@daa\u002F(?!(${names})(\u002F|$))|^(\.\.\u002F)+(packages|apps|tools|[\w-]+\u002Fsrc)\u002F`;
  const importers = ':matches(ImportDeclaration, ImportExpression, ExportAllDeclaration, ExportNamedDeclaration)';
  return {
    files: [`${folder}/src/**/*.ts`],
    rules: {
      'no-restricted-syntax': [
        'error',
        {
          selector: `${importers}[source.value=/${forbidden}/]`,
          message: `${folder} may import only these packages, by name: ${allowed.join(', ') || 'none'}.`,
        },
      ],
    },
  };
});

export default defineConfig(
  { ignores: ['**/dist', '.nx', '.cache', 'apps/cli/test/released'] },
  js.configs.recommended,
  typescript.configs.recommended,
  { files: ['**/*.js'], languageOptions: { globals: { process: 'readonly', console: 'readonly', URL: 'readonly' } } },
  {
    files: ['{packages,apps}/*/src/**/*.ts'],
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
    rules: { '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }] },
  },
  { rules: { '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true, argsIgnorePattern: '^_' }] } },
  graphRules,
);
