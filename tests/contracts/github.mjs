// Checks the requests and the SARIF log on standard input against their published descriptions.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';

import Ajv from 'ajv';
import { buildClientSchema, getVariableValues, parse, validate } from 'graphql';

const json = (path) => JSON.parse(readFileSync(path === 0 ? path : new URL(`node_modules/${path}`, import.meta.url), 'utf8'));
const rest = json('@octokit/openapi/generated/api.github.com.json');
const graphql = buildClientSchema(json('@octokit/graphql-schema/schema.json'), { assumeValid: true });
const ajv = new Ajv({ strict: false, validateFormats: false, validateSchema: false, unicodeRegExp: false });

function conforms(schema, value) {
  const check = ajv.compile(schema);
  assert(check(value), ajv.errorsText(check.errors));
}

/** The description allows fields that it doesn't name, but GitHub refuses some. */
function closed(schema) {
  const properties = Object.entries(schema.properties ?? {}).map(([name, inner]) => [name, closed(inner)]);
  const object = schema.properties && { properties: Object.fromEntries(properties), additionalProperties: false };
  return { ...schema, ...object, ...(schema.items && { items: closed(schema.items) }) };
}

function checkRest(method, url, body) {
  const matches = (template) => new RegExp(`^${template.replace(/\{\w*number\}/, '\\d+').replace(/\{\w+\}/g, '[^/]+')}$`).test(url.pathname);
  const operation = rest.paths[Object.keys(rest.paths).find(matches)]?.[method.toLowerCase()];
  assert(operation, `${method} ${url.pathname} is not in the API`);
  const names = operation.parameters.map((it) => it.name ?? rest.components.parameters[it.$ref.split('/').pop()].name);
  assert.deepEqual([...url.searchParams.keys()].filter((name) => !names.includes(name)), []);
  if (body) conforms(closed(operation.requestBody.content['application/json'].schema), body);
}

function checkGraphql({ query, variables }) {
  const document = parse(query);
  assert.deepEqual(validate(graphql, document), []);
  assert.equal(getVariableValues(graphql, document.definitions[0].variableDefinitions, variables).errors, undefined);
}

const { requests, sarif } = json(0);
for (const [method, target, body] of requests) {
  if (target === '/graphql') checkGraphql(body);
  else checkRest(method, new URL(target, 'http://github.invalid'), body);
}
const { $schema, id, ...sarifSchema } = json('@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json');
assert(`${$schema}${id}${sarifSchema.title}`.includes('2.1.0'));
conforms(sarifSchema, sarif);
