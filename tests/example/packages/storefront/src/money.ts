/** Amounts are whole cents. */
export type Cents = number;

export type Currency = 'EUR' | 'GBP' | 'USD';

const SYMBOLS: Record<Currency, string> = { EUR: '€', GBP: '£', USD: '$' };

export function formatPrice(amount: Cents, currency: Currency): string {
  const sign = amount < 0 ? '-' : '';
  return `${sign}${SYMBOLS[currency]}${(Math.abs(amount) / 100).toFixed(2)}`;
}

export function applyDiscount(amount: Cents, percent: number): Cents {
  if (percent < 0 || percent > 100) {
    throw new RangeError('A discount must be between 0 and 100 percent');
  }
  return Math.round((amount * (100 - percent)) / 100);
}
