import type { Cents } from './money';

export interface Product {
  sku: string;
  name: string;
  price: Cents;
  grams: number;
  fragile: boolean;
}

export class Cart {
  readonly #lines = new Map<string, { product: Product; quantity: number }>();

  add(product: Product, quantity = 1): void {
    if (!Number.isInteger(quantity) || quantity < 1) {
      throw new RangeError('Quantity must be a whole number above zero');
    }
    this.#lines.set(product.sku, { product, quantity: this.quantityOf(product.sku) + quantity });
  }

  remove(sku: string): boolean {
    return this.#lines.delete(sku);
  }

  quantityOf(sku: string): number {
    return this.#lines.get(sku)?.quantity ?? 0;
  }

  total(): Cents {
    return [...this.#lines.values()].reduce((sum, line) => sum + line.product.price * line.quantity, 0);
  }
}
