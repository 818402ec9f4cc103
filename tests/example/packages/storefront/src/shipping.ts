import type { Product } from './cart';
import type { Address } from './checkout';
import type { Cents } from './money';

export type Zone = 'domestic' | 'europe' | 'world';

export interface Quote {
  zone: Zone;
  cost: Cents;
  days: number;
}

export class ShippingError extends Error {}

const EUROPE = ['FR', 'NL', 'ES'];
const BASE_COST: Record<Zone, Cents> = { domestic: 490, europe: 990, world: 2490 };
const FREE_FROM = 5000;

export function zoneFor(address: Address): Zone {
  if (address.country === 'DE') {
    return 'domestic';
  }
  return EUROPE.includes(address.country) ? 'europe' : 'world';
}

export function shippingCost(grams: number, zone: Zone): Cents {
  if (grams <= 0) {
    throw new RangeError('Weight must be above zero');
  }
  const surcharge = grams > 2000 ? Math.ceil((grams - 2000) / 1000) * 150 : 0;
  return BASE_COST[zone] + surcharge;
}

export class Parcel {
  readonly #products: Product[] = [];

  constructor(readonly maxGrams = 5000) {}

  pack(product: Product): void {
    if (this.weight() + product.grams > this.maxGrams) {
      throw new ShippingError(`${product.name} does not fit in the parcel`);
    }
    this.#products.push(product);
  }

  weight(): number {
    return this.#products.reduce((sum, product) => sum + product.grams, 0);
  }

  label(): string {
    return this.#products.some((product) => product.fragile) ? 'FRAGILE' : 'STANDARD';
  }
}

export async function quoteDelivery(product: Product, address: Address): Promise<Quote> {
  const zone = zoneFor(address);
  if (product.fragile && zone === 'world') {
    throw new ShippingError('Fragile products ship within Europe only');
  }
  const isFree = zone === 'domestic' && product.price >= FREE_FROM;
  return { zone, cost: isFree ? 0 : shippingCost(product.grams, zone), days: zone === 'domestic' ? 2 : 7 };
}
