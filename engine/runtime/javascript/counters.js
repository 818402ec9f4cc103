// The counters that an instrumented module calls: a script that creates `globalThis.__precedent` if it is missing.
// It is also pasted into each instrumented module, so it must pass through any transform and must not trust
// a name that the module could shadow. Wherever a helper takes an optional site, 0 stands for none.
(function (/** @type {typeof globalThis & { __precedent?: unknown }} */ realm) {
  if (realm.__precedent) return;

  // Under jest, each read of a global is slow.
  const { Array, Date, Map, Object, Reflect, Set } = realm;

  const MAX_PAIRS = 64;
  const MAX_ATTEMPTS = 4096;
  const MAX_MEMBERS = 8;
  const MAX_TEXT = 200;

  let seen = new realm.Uint8Array(1024);
  /** @type {number[]} */
  let hits = [];
  let mutant = -1;
  let fuel = 1 / 0;
  let logging = false;
  /** @type {Map<string, [unknown, unknown]>} */
  const pairs = new Map();
  /** @type {Set<unknown>} */
  const logged = new Set();
  let attempts = 0;
  /** @type {unknown} */
  let haystack;
  /** @type {number[]} */
  const turns = [];
  /** An optional chain was cut short below its next `?.`. */
  let isCut = false;
  /** @type {WeakSet<object>} */
  const raisedObjects = new realm.WeakSet();
  /** @type {Set<unknown>} */
  const raisedPrimitives = new Set();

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
  function areDates(left, right) {
    return left instanceof Date && right instanceof Date;
  }

  /**
   * @param {any} left
   * @param {any} right
   */
  function isSameTime(left, right) {
    return +left === +right;
  }

  /**
   * @param {unknown} left
   * @param {unknown} right
   */
  function log(left, right) {
    if (!areDates(left, right) && (!isLoggable(left) || !isLoggable(right))) return;
    // The second half is kept for new values, which a loop over known ones would crowd out.
    if (pairs.size < MAX_PAIRS / 2 || !logged.has(left) || !logged.has(right)) {
      pairs.set(`${typeof left} ${left}\0${typeof right} ${right}`, [left, right]);
      logged.add(left).add(right);
    }
    logging = ++attempts < MAX_ATTEMPTS && pairs.size < MAX_PAIRS;
  }

  /**
   * Logs a value against a string or a number, or against the first members or keys of a container.
   * @param {unknown} container
   * @param {unknown} value
   * @param {boolean} [onlyTables]
   */
  function logSearch(container, value, onlyTables) {
    if (!isObject(container)) return log(container, value);
    if (!isLoggable(value)) return;
    try {
      if (onlyTables && !isTable(container)) return;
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

  /** @param {object} container */
  function isTable(container) {
    if (container instanceof Map || container instanceof Set) return true;
    const prototype = Object.getPrototypeOf(container);
    return prototype === null || prototype === Object.prototype;
  }

  /**
   * @param {object} container
   * @returns {Iterator<unknown>}
   */
  function membersOf(container) {
    if (Array.isArray(container)) return Array.prototype.values.call(container);
    if (container instanceof Set) return Set.prototype.values.call(container);
    if (container instanceof Map) return Map.prototype.keys.call(container);
    return Object.keys(container).values();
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

  /**
   * The left side of `?.`.
   * @param {unknown} value
   * @param {number} site It is there; the next site is that it is missing.
   * @param {number} required The mutant that drops the `?`.
   * @param {number} continues 1 if the chain has a later `?.`.
   * @param {number} [isMember] 1 unless the link is a call.
   */
  function optional(value, site, required, continues, isMember) {
    const wasCut = isCut;
    const missing = value === null || value === void 0;
    isCut = false;
    if (!wasCut) {
      at(missing ? site + 1 : site);
      if (required && at(required) && missing) {
        if (isMember) throw new realm.TypeError("Cannot read properties of " + value);
        // Calling this fails too, once the arguments are evaluated.
        return false;
      }
    }
    isCut = missing && continues === 1;
    return value;
  }

  const counters = {
    // What the probe calls.

    exhausted: false,

    /** Told of each call that has parameters. */
    onEntry: /** @type {((site: number, params: object) => void) | null} */ (null),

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
      attempts = 0;
      isCut = false;
      pairs.clear();
      logged.clear();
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
      return Array.from(pairs.values());
    },

    /** @param {unknown} error */
    wasRaised(error) {
      return isObject(error) ? raisedObjects.has(error) : raisedPrimitives.has(error);
    },

    // What instrumented code calls.

    at,
    operate,

    /**
     * @param {number} site
     * @param {object} [params]
     */
    enter(site, params) {
      at(site);
      spend();
      if (params && counters.onEntry) counters.onEntry(site, params);
    },

    /** @param {number} site The first of a loop's three: first turn, second turn, no turn. */
    beforeLoop(site) {
      turns[site] = 0;
    },

    /** @param {number} site */
    turn(site) {
      at(turns[site] === 0 ? site : site + 1);
      turns[site] = 1;
      spend();
    },

    /** @param {number} site */
    afterLoop(site) {
      if (turns[site] === 0) at(site + 2);
    },

    /**
     * @param {unknown} value
     * @param {number} site The true way; the next site is the false way.
     */
    test(value, site) {
      at(value ? site : site + 1);
      return !!value;
    },

    /** The operand at which `stops` last ended a logical chain. */
    held: /** @type {unknown} */ (void 0),

    /**
     * Whether a logical chain ends at this operand.
     * @param {unknown} value
     * @param {string} operator
     * @param {number} site It is truthy or, for `??`, there; the next site is that it is not.
     */
    stops(value, operator, site) {
      const holds = operator === "??" ? value !== null && value !== void 0 : !!value;
      if (site) at(holds ? site : site + 1);
      const ends = holds !== (operator === "&&");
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
      if (boundary && (areDates(left, right) ? isSameTime(left, right) : left === right && left !== void 0)) at(boundary);
      return operate(left, right, operator);
    },

    /** @param {unknown} value */
    untyped(value) {
      return value;
    },

    /**
     * Inverts a value for the mutant: its truth (`!`), its sign (`-`) or its size (`1/`).
     * @param {any} value
     * @param {number} site
     * @param {string} operator
     * @returns {unknown}
     */
    invert(value, site, operator) {
      if (!at(site)) return value;
      return operator === "!" ? !value : operator === "-" ? -value : 1 / value;
    },

    optional,

    /**
     * The left side of `receiver.method?.()`, bound to its receiver.
     * @param {unknown} receiver
     * @param {(receiver: unknown) => unknown} read
     * @param {number} site
     * @param {number} required
     * @param {number} continues
     */
    bound(receiver, read, site, required, continues) {
      const method = optional(read(receiver), site, required, continues);
      if (typeof method !== "function") return method;
      return (/** @type {unknown[]} */ ...values) => Reflect.apply(method, receiver, values);
    },

    /**
     * Notes what the next `sought` or `key` is looked for in.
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
     * Logs a key against those of a map, a set or a plain object.
     * @param {unknown} value
     */
    key(value) {
      if (logging && isObject(haystack)) logSearch(haystack, value, true);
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

  Object.defineProperty(realm, "__precedent", { value: counters, configurable: true, writable: true });
})(globalThis);
