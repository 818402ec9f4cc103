import type { Product } from './cart';
import type { Cents } from './money';

export interface Address {
  name: string;
  postcode: string;
  country: string;
}

export interface Order {
  recipient: string;
  skus: string[];
  total: Cents;
}

export class CheckoutError extends Error {}

export function isDeliverable(address: Address): boolean {
  return address.postcode.trim() !== '' && address.country.length === 2;
}

export async function placeOrder(products: Product[], address: Address): Promise<Order> {
  if (products.length === 0) {
    throw new CheckoutError('An order needs at least one product');
  }
  if (!isDeliverable(address)) {
    throw new CheckoutError('The address is incomplete');
  }
  return {
    recipient: address.name,
    skus: products.map((product) => product.sku),
    total: products.reduce((sum, product) => sum + product.price, 0),
  };
}
