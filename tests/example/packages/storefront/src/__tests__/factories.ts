import type { Product } from '../cart';
import type { Address } from '../checkout';

export function makeProduct(overrides: Partial<Product> = {}): Product {
  return { sku: 'TEA-01', name: 'Green tea', price: 650, grams: 250, fragile: false, ...overrides };
}

export function makeAddress(overrides: Partial<Address> = {}): Address {
  return { name: 'Corner Cafe', postcode: '10115', country: 'DE', ...overrides };
}
