"""Currencies, as signs and as ISO 4217 codes."""

import pyarrow as pa
import pyarrow.compute as pc

from elbowroom.read.cells import without_blanks

CODES = """AED AFN ALL AMD ANG AOA ARS AUD AWG AZN BAM BBD BDT BGN BHD BIF BMD BND BOB BRL BSD BTN
BWP BYN BZD CAD CDF CHF CLP CNY COP CRC CUP CVE CZK DJF DKK DOP DZD EGP ERN ETB EUR FJD FKP GBP GEL
GHS GIP GMD GNF GTQ GYD HKD HNL HRK HTG HUF IDR ILS INR IQD IRR ISK JMD JOD JPY KES KGS KHR KMF KPW
KRW KWD KYD KZT LAK LBP LKR LRD LSL LYD MAD MDL MGA MKD MMK MNT MOP MRU MUR MVR MWK MXN MYR MZN NAD
NGN NIO NOK NPR NZD OMR PAB PEN PGK PHP PKR PLN PYG QAR RON RSD RUB RWF SAR SBD SCR SDG SEK SGD SHP
SLE SOS SRD SSP STN SYP SZL THB TJS TMT TND TOP TRY TTD TWD TZS UAH UGX USD UYU UZS VES VND VUV WST
XAF XCD XOF XPF YER ZAR ZMW""".split()

# Each sign's usual currency. Shift-JIS keeps its yen sign where ASCII has the backslash.
_SIGNS = {
    "USD": "$ US$",
    "EUR": "€ Euro",
    "GBP": "£",
    "JPY": "¥ ￥ 円 \\",
    "CNY": "元 CN¥ RMB",
    "INR": "₹ Rs. Rs",
    "KRW": "₩ 원",
    "RUB": "₽ руб. руб",
    "TRY": "₺ TL",
    "ILS": "₪",
    "VND": "₫",
    "THB": "฿",
    "UAH": "₴ грн",
    "NGN": "₦",
    "PHP": "₱",
    "BRL": "R$",
    "CAD": "C$ CA$",
    "AUD": "A$ AU$",
    "NZD": "NZ$",
    "MXN": "MX$",
    "HKD": "HK$",
    "SGD": "S$",
    "TWD": "NT$",
    "PLN": "zł",
    "CZK": "Kč",
    "HUF": "Ft",
    "RON": "lei",
    "CHF": "Fr.",
    "IDR": "Rp",
    "SEK": "kr. kr",
}
_CODE_OF = {code: code for code in CODES} | {
    sign: code for code, signs in _SIGNS.items() for sign in signs.split()
}
SPELLINGS = list(_CODE_OF)
# Signs that several currencies share.
_SHARED = {
    "$": "USD CAD AUD NZD MXN SGD HKD TWD ARS CLP COP",
    "¥": "JPY CNY",
    "￥": "JPY CNY",
    "kr": "SEK NOK DKK ISK",
}


def code_of(spelling: str) -> str | None:
    bare = spelling.strip()
    return _CODE_OF.get(bare) or _CODE_OF.get(bare.upper()) or _CODE_OF.get(f"{bare}.")


def same(one: str, other: str) -> bool:
    """Whether two spellings may mean one currency."""
    first, second = (
        set(_SHARED.get(spelling, code_of(spelling) or spelling).split())
        for spelling in (one, other)
    )
    return bool(first & second)


def names_currencies(column: pa.Array) -> bool:
    """Whether this is a column of currencies, whatever it is called."""
    if not pa.types.is_string(column.type):
        return False
    values = pc.unique(without_blanks(column).drop_null())
    if not 0 < len(values) <= len(CODES):
        return False
    found = [code_of(value) for value in values.to_pylist()]
    # Words such as All, Top and Bob are codes too.
    return all(found) and not all(value.istitle() for value in values.to_pylist())
