import { describe, expect, it } from 'vitest';
import { Cart } from '../cart';
import { makeProduct } from './factories';

describe('Cart', () => {
  it('starts with nothing to pay', () => {
    const cart = new Cart();

    expect(cart.total()).toBe(0);
  });

  it('totals every line', () => {
    const cart = new Cart();
    cart.add(makeProduct(), 2);
    cart.add(makeProduct({ sku: 'POT-01', name: 'Teapot', price: 5400, grams: 1200, fragile: true }));

    expect(cart.total()).toBe(6700);
  });

  it('merges the lines of one product', () => {
    const cart = new Cart();
    cart.add(makeProduct());
    cart.add(makeProduct());

    expect(cart.quantityOf('TEA-01')).toBe(2);
  });

  it('removes a product', () => {
    const cart = new Cart();
    cart.add(makeProduct());

    expect(cart.remove('TEA-01')).toBe(true);
    expect(cart.total()).toBe(0);
  });

  it('rejects a quantity of zero', () => {
    const cart = new Cart();

    expect(() => cart.add(makeProduct(), 0)).toThrow(RangeError);
  });
});
