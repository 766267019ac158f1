<?xml version="1.0" encoding="UTF-8"?>
<Invoice xmlns="http://www.ebinterface.at/schema/6p1/" GeneratingSystem="Test" DocumentType="Invoice" InvoiceCurrency="EUR">
<InvoiceNumber>A-17</InvoiceNumber><InvoiceDate>2026-03-02</InvoiceDate>
<Biller><VATIdentificationNumber>ATU13585627</VATIdentificationNumber><OrderReference><OrderID>Their own</OrderID></OrderReference><Address><Name>Reiher Papier GmbH</Name><Street>Weidengasse 4</Street><Town>Graz</Town><ZIP>8010</ZIP><Country CountryCode="AT">Österreich</Country></Address></Biller>
<InvoiceRecipient><VATIdentificationNumber>00000000</VATIdentificationNumber><OrderReference><OrderID>PO-5</OrderID></OrderReference><Address><Name>Weide Handel AG</Name><Town>Linz</Town><ZIP>4020</ZIP><Country CountryCode="AT">Österreich</Country></Address></InvoiceRecipient>
<Details><ItemList>
  <ListLineItem><Description>Paper</Description><Quantity Unit="C62">4</Quantity><UnitPrice BaseQuantity="10">250.00</UnitPrice><TaxItem><TaxableAmount>100.00</TaxableAmount><TaxPercent TaxCategoryCode="S">20</TaxPercent></TaxItem><LineItemAmount>100.00</LineItemAmount></ListLineItem>
  <ListLineItem><Description>Coffee</Description><Quantity Unit="C62">1</Quantity><UnitPrice>50.00</UnitPrice><TaxItem><TaxableAmount>50.00</TaxableAmount><TaxPercent TaxCategoryCode="AA">10</TaxPercent></TaxItem><LineItemAmount>50.00</LineItemAmount></ListLineItem>
</ItemList></Details>
<Tax>
  <TaxItem><TaxableAmount>100.00</TaxableAmount><TaxPercent TaxCategoryCode="S">20</TaxPercent><TaxAmount>20.00</TaxAmount></TaxItem>
  <TaxItem><TaxableAmount>50.00</TaxableAmount><TaxPercent TaxCategoryCode="AA">10</TaxPercent></TaxItem>
</Tax>
<TotalGrossAmount>175.00</TotalGrossAmount><PayableAmount>175.00</PayableAmount>
<PaymentMethod><UniversalBankTransaction><BeneficiaryAccount><IBAN>AT611904300234573201</IBAN></BeneficiaryAccount></UniversalBankTransaction></PaymentMethod>
<PaymentConditions><DueDate>2026-04-01</DueDate></PaymentConditions>
</Invoice>
