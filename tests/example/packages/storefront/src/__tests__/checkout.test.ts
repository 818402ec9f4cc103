import { describe, expect, it } from 'vitest';
import { CheckoutError, isDeliverable, placeOrder } from '../checkout';
import { makeAddress, makeProduct } from './factories';

describe('isDeliverable', () => {
  it('accepts an address abroad', () => {
    expect(isDeliverable(makeAddress({ country: 'US' }))).toBe(true);
  });

  it('refuses a blank postcode', () => {
    expect(isDeliverable(makeAddress({ postcode: ' ' }))).toBe(false);
  });
});

describe('placeOrder', () => {
  it('lists and totals the products', async () => {
    const order = await placeOrder([makeProduct(), makeProduct({ sku: 'CUP-01', price: 1200 })], makeAddress());

    expect(order).toEqual({ recipient: 'Corner Cafe', skus: ['TEA-01', 'CUP-01'], total: 1850 });
  });

  it('rejects an empty order', async () => {
    await expect(placeOrder([], makeAddress())).rejects.toThrow(CheckoutError);
  });

  it('rejects an incomplete address', async () => {
    await expect(placeOrder([makeProduct()], makeAddress({ country: '' }))).rejects.toThrow('incomplete');
  });
});
