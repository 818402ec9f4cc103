// Prints, for each JavaScript or TypeScript text on standard input, what habits.py reads its style from.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';

/** @type {typeof import('typescript')} */
const ts = createRequire(new URL('../../tests/toolchain/', import.meta.url))('typescript');

/** The names in a chain such as `expect(a).to.equal(b)`. @param {import('typescript').Node} node @returns {string[]} */
function chain(node) {
  if (ts.isPropertyAccessExpression(node)) return [...chain(node.expression), node.name.text];
  if (ts.isCallExpression(node) || ts.isAwaitExpression(node)) return chain(node.expression);
  return [ts.isIdentifier(node) ? node.text : ''];
}

/** @param {[string, string]} file Its path and its text. */
function outline([path, text]) {
  /** @type {Record<'imports' | 'blocks' | 'chains', object[]>} */
  const { imports, blocks, chains } = { imports: [], blocks: [], chains: [] };
  /** @param {import('typescript').Node} node @param {number} depth */
  function visit(node, depth) {
    if (ts.isImportDeclaration(node) && ts.isStringLiteral(node.moduleSpecifier)) {
      imports.push({ way: 'import', from: node.moduleSpecifier.text, names: node.importClause?.getText() ?? '' });
    } else if (ts.isExpressionStatement(node)) {
      chains.push(chain(node.expression));
    } else if (ts.isCallExpression(node) && node.arguments.length > 0) {
      const [[word], [first, body]] = [chain(node.expression), node.arguments];
      const title = ts.isTemplateExpression(first) ? first.head.text : ts.isStringLiteralLike(first) ? first.text : '';
      if (node.expression.getText() === 'require') {
        const names = ts.findAncestor(node, ts.isVariableDeclaration)?.name.getText() ?? '';
        imports.push({ way: 'require', from: title, names });
      } else if (body && ts.isFunctionLike(body) && ['describe', 'context', 'suite', 'it', 'test'].includes(word)) {
        blocks.push({ word, title, depth: depth++, isArrow: ts.isArrowFunction(body) });
      }
    }
    ts.forEachChild(node, (child) => visit(child, depth));
  }
  visit(ts.createSourceFile(path, text, ts.ScriptTarget.Latest, true), 0);
  return { imports, blocks, chains };
}

console.log(JSON.stringify(JSON.parse(readFileSync(0, 'utf8')).map(outline)));
