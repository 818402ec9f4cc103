// The shapes of test that most suites share. They are mined and never run, so `./subject` does not exist.
/* global expect, it, vi */
import {
  Account, Cache, Counter, Emitter, Queue, Repository, average, clamp, createLimiter, defaults, divide, fetchUser,
  findItem, formatName, isValid, merge, normalize, parse, retry, save, slugify, sortItems, split, total, visit,
} from './subject';

it('converts a text', () => {
  expect(slugify('Hello World')).toBe('hello-world');
});

it('computes a number', () => {
  expect(clamp(12, 0, 10)).toBe(10);
});

it('computes a fraction', () => {
  expect(divide(1, 3)).toBeCloseTo(0.333);
});

it('combines two numbers', () => {
  expect(divide(6, 3)).toBe(2);
});

it('tests a number', () => {
  expect(isValid(42)).toBe(true);
});

it('reduces a list', () => {
  expect(total([1, 2, 3])).toBe(6);
});

it('reads an object', () => {
  expect(formatName({ first: 'Ada', last: 'Lovelace' })).toBe('Ada Lovelace');
});

it('needs no input', () => {
  expect(defaults()).toEqual({ retries: 3 });
});

it('parses a text', () => {
  expect(parse('a=1')).toEqual({ a: '1' });
});

it('splits a text', () => {
  expect(split('a,b', ',')).toEqual(['a', 'b']);
});

it('transforms a list', () => {
  expect(sortItems([3, 1, 2])).toEqual([1, 2, 3]);
});

it('searches a list', () => {
  expect(findItem(['a', 'b'], 'b')).toEqual({ index: 1 });
});

it('merges objects', () => {
  expect(merge({ a: 1 }, { b: 2 })).toEqual({ a: 1, b: 2 });
});

it('gives a result with fields', () => {
  const result = parse('https://example.com/docs');

  expect(result.host).toBe('example.com');
  expect(result.path).toBe('/docs');
});

it('changes nothing the second time', () => {
  const once = normalize('  Mixed Case ');

  expect(normalize(once)).toBe(once);
});

it('changes its argument', () => {
  const items = [2, 1];
  sortItems(items);

  expect(items).toEqual([1, 2]);
});

it('refuses a text', () => {
  expect(() => parse('')).toThrow('empty');
});

it('refuses numbers', () => {
  expect(() => divide(1, 0)).toThrow(RangeError);
});

it('refuses a list', () => {
  expect(() => average([])).toThrow('no values');
});

it('refuses an object', () => {
  expect(() => formatName({})).toThrow('name is required');
});

it('resolves', async () => {
  await expect(fetchUser('user-1')).resolves.toEqual({ id: 'user-1' });
});

it('resolves to a result with fields', async () => {
  const result = await save({ id: 1 });

  expect(result.saved).toBe(true);
});

it('rejects', async () => {
  await expect(fetchUser('')).rejects.toThrow('not found');
});

it('calls back for each item', () => {
  const callback = vi.fn();
  visit(['a', 'b'], callback);

  expect(callback).toHaveBeenCalledTimes(2);
});

it('awaits a callback', async () => {
  const task = vi.fn();
  await retry(task);

  expect(task).toHaveBeenCalledTimes(1);
});

it('returns a function', () => {
  const limit = createLimiter(2);

  expect(limit(5)).toBe(2);
});

it('starts in a known state', () => {
  const counter = new Counter();

  expect(counter.count).toBe(0);
});

it('keeps what it is constructed with', () => {
  const account = new Account('Ada');

  expect(account.describe()).toBe('Ada');
});

it('answers a method', () => {
  const cache = new Cache();

  expect(cache.has('key')).toBe(false);
});

it('changes its state in a method', () => {
  const counter = new Counter();
  counter.add(2);

  expect(counter.count).toBe(2);
});

it('reads back what a method stored', () => {
  const cache = new Cache();
  cache.set('key', 1);

  expect(cache.get('key')).toBe(1);
});

it('undoes one method with another', () => {
  const queue = new Queue();
  queue.add('job');
  queue.remove('job');

  expect(queue.toArray()).toEqual([]);
});

it('refuses in a method', () => {
  const account = new Account();

  expect(() => account.withdraw(-1)).toThrow('positive');
});

it('resolves in a method', async () => {
  const repository = new Repository();

  await expect(repository.find(1)).resolves.toEqual({ id: 1 });
});

it('rejects in a method', async () => {
  const repository = new Repository();

  await expect(repository.remove(0)).rejects.toThrow('not found');
});

it('tells a listener', () => {
  const emitter = new Emitter();
  const listener = vi.fn();
  emitter.subscribe(listener);
  emitter.emit('ready');

  expect(listener).toHaveBeenCalledWith('ready');
});
