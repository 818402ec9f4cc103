// The counters that an instrumented module calls: a script that creates `globalThis.__precedent` if it is missing.
// It is also pasted into each instrumented module, so it must pass through any transform and must not trust
// a name that the module could shadow. Wherever a helper takes an optional site, 0 stands for none.
(function (/** @type {typeof globalThis & { __precedent?: unknown }} */ realm) {
  if (realm.__precedent) return;

  const MAX_PAIRS = 64;
  const MAX_MEMBERS = 8;
  const MAX_TEXT = 200;

  let seen = new realm.Uint8Array(1024);
  /** @type {number[]} */
  let hits = [];
  let mutant = -1;
  let fuel = 1 / 0;
  let logging = false;
  /** @type {Map<string, [number | string, number | string]>} */
  const pairs = new realm.Map();
  /** @type {unknown} */
  let haystack;
  /** @type {Map<number, number>} */
  const turns = new realm.Map();
  /** @type {WeakSet<object>} */
  const raisedObjects = new realm.WeakSet();
  /** @type {Set<unknown>} */
  const raisedPrimitives = new realm.Set();

  /**
   * Records a site, and tells whether it is the mutant that is on.
   * @param {number} site
   */
  function at(site) {
    if (seen[site] !== 1) {
      if (site >= seen.length) {
        const larger = new realm.Uint8Array(site * 2);
        larger.set(seen);
        seen = larger;
      }
      seen[site] = 1;
      hits[hits.length] = site;
    }
    return site === mutant;
  }

  function spend() {
    if (--fuel >= 0) return;
    counters.exhausted = true;
    throw new realm.RangeError("precedent: out of fuel");
  }

  /**
   * @param {unknown} value
   * @returns {value is object}
   */
  function isObject(value) {
    return (typeof value === "object" && value !== null) || typeof value === "function";
  }

  /**
   * @param {unknown} value
   * @returns {value is number | string}
   */
  function isLoggable(value) {
    return typeof value === "number" || (typeof value === "string" && value.length <= MAX_TEXT);
  }

  /**
   * @param {unknown} left
   * @param {unknown} right
   */
  function log(left, right) {
    if (!isLoggable(left) || !isLoggable(right)) return;
    pairs.set([typeof left, left, typeof right, right].join("\0"), [left, right]);
    logging = pairs.size < MAX_PAIRS;
  }

  /**
   * Logs a value against a string or a number, or against the first members or keys of a container.
   * @param {unknown} container
   * @param {unknown} value
   */
  function logSearch(container, value) {
    if (!isObject(container)) return log(container, value);
    if (!isLoggable(value)) return;
    try {
      const members = membersOf(container);
      for (let count = 0; count < MAX_MEMBERS && logging; count++) {
        const next = members.next();
        if (next.done) break;
        log(value, next.value);
      }
    } catch (refusal) {
      // A proxy may refuse to be listed, and the code under test must not notice that we asked.
      void refusal;
    }
  }

  /**
   * @param {object} container
   * @returns {Iterator<unknown>}
   */
  function membersOf(container) {
    if (realm.Array.isArray(container)) return realm.Array.prototype.values.call(container);
    if (container instanceof realm.Set) return realm.Set.prototype.values.call(container);
    if (container instanceof realm.Map) return realm.Map.prototype.keys.call(container);
    return realm.Object.keys(container).values();
  }

  /* eslint-disable eqeqeq -- this applies the operators of the code under test */
  /**
   * @param {any} left
   * @param {any} right
   * @param {string} operator
   * @returns {unknown}
   */
  function operate(left, right, operator) {
    switch (operator) {
      case "===": return left === right;
      case "!==": return left !== right;
      case "==": return left == right;
      case "!=": return left != right;
      case "<": return left < right;
      case "<=": return left <= right;
      case ">": return left > right;
      case ">=": return left >= right;
      case "in": return left in right;
      case "+": return left + right;
      case "-": return left - right;
      case "*": return left * right;
      case "/": return left / right;
      default: return left % right;
    }
  }
  /* eslint-enable eqeqeq */

  const counters = {
    // What the probe calls.

    exhausted: false,

    /**
     * Starts a case. Sites that were not yet taken stay.
     * @param {number} mutantSite -1 for none.
     * @param {number} allowance Loop turns and function entries.
     * @param {boolean} logComparisons
     */
    begin(mutantSite, allowance, logComparisons) {
      mutant = mutantSite;
      fuel = allowance;
      logging = logComparisons;
      haystack = counters.held = void 0;
      counters.exhausted = false;
      pairs.clear();
      turns.clear();
      raisedPrimitives.clear();
    },

    /** The sites hit since the last call. */
    take() {
      const taken = hits;
      hits = [];
      for (let index = 0; index < taken.length; index++) seen[taken[index]] = 0;
      return taken;
    },

    comparisons() {
      return realm.Array.from(pairs.values());
    },

    /** @param {unknown} error */
    wasRaised(error) {
      return isObject(error) ? raisedObjects.has(error) : raisedPrimitives.has(error);
    },

    // What instrumented code calls.

    at,
    operate,

    /** @param {number} site */
    enter(site) {
      at(site);
      spend();
    },

    /** @param {number} site The first of a loop's three: first turn, second turn, no turn. */
    beforeLoop(site) {
      turns.set(site, 0);
    },

    /** @param {number} site */
    turn(site) {
      const count = turns.get(site) || 0;
      if (count < 2) turns.set(site, count + 1);
      at(count === 0 ? site : site + 1);
      spend();
    },

    /** @param {number} site */
    afterLoop(site) {
      if (turns.get(site) === 0) at(site + 2);
    },

    /**
     * @param {unknown} value
     * @param {number} site The true way; the next site is the false way.
     * @param {number} toTrue A mutant that forces the outcome.
     * @param {number} toFalse
     */
    test(value, site, toTrue, toFalse) {
      if (toTrue && at(toTrue)) value = true;
      if (toFalse && at(toFalse)) value = false;
      at(value ? site : site + 1);
      return !!value;
    },

    /** The operand at which `stops` last ended a logical chain. */
    held: /** @type {unknown} */ (void 0),

    /**
     * Whether a logical chain ends at this operand.
     * @param {unknown} value
     * @param {string} operator
     * @param {number} site It ends here; the next site is that it goes on.
     */
    stops(value, operator, site) {
      const ends = operator === "&&" ? !value : operator === "||" ? !!value : value !== null && value !== void 0;
      if (site) at(ends ? site : site + 1);
      if (ends) counters.held = value;
      return ends;
    },

    /**
     * @param {unknown} left
     * @param {unknown} right
     * @param {string} operator
     * @param {number} boundary
     */
    compare(left, right, operator, boundary) {
      if (logging && operator === "in") logSearch(right, left);
      else if (logging) log(left, right);
      if (boundary && left === right && left !== void 0) at(boundary);
      return operate(left, right, operator);
    },

    /**
     * @param {unknown} value
     * @param {number} site
     * @param {unknown} replacement
     */
    pick(value, site, replacement) {
      return at(site) ? replacement : value;
    },

    /**
     * Inverts a value for the mutant: its truth (`!`), its sign (`-`) or its size (`/`).
     * @param {any} value
     * @param {number} site
     * @param {string} operator
     * @returns {unknown}
     */
    invert(value, site, operator) {
      if (!at(site)) return value;
      return operator === "!" ? !value : operator === "-" ? -value : 1 / value;
    },

    /**
     * The left side of `?.`.
     * @param {unknown} value
     * @param {number} site It is there; the next site is that it is missing.
     * @param {number} required The mutant that drops the `?`.
     */
    optional(value, site, required) {
      const missing = value === null || value === void 0;
      at(missing ? site + 1 : site);
      if (required && at(required) && missing) throw new realm.TypeError("Cannot read properties of " + value);
      return value;
    },

    /**
     * Notes what the next `sought` is looked for in.
     * @param {unknown} value
     */
    within(value) {
      if (logging) haystack = value;
      return value;
    },

    /** @param {unknown} value */
    sought(value) {
      if (logging) logSearch(haystack, value);
      return value;
    },

    /**
     * @param {unknown} error
     * @param {number} site
     */
    raised(error, site) {
      at(site);
      if (isObject(error)) raisedObjects.add(error);
      else raisedPrimitives.add(error);
      return error;
    },
  };

  realm.Object.defineProperty(realm, "__precedent", { value: counters, configurable: true, writable: true });
})(globalThis);
