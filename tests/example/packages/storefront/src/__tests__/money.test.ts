import { describe, expect, it } from 'vitest';
import { applyDiscount, formatPrice } from '../money';

describe('formatPrice', () => {
  it('shows two decimals after the symbol', () => {
    expect(formatPrice(1250, 'EUR')).toBe('€12.50');
  });

  it('puts the sign of a refund first', () => {
    expect(formatPrice(-300, 'USD')).toBe('-$3.00');
  });
});

describe('applyDiscount', () => {
  it.each([
    [1000, 0, 1000],
    [1000, 25, 750],
    [999, 50, 500],
  ])('turns %i less %i percent into %i', (amount, percent, expected) => {
    expect(applyDiscount(amount, percent)).toBe(expected);
  });

  it('rejects more than the whole price', () => {
    expect(() => applyDiscount(1000, 101)).toThrow('A discount must be between 0 and 100 percent');
  });
});
