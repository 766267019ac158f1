<?xml version="1.0" encoding="UTF-8"?>
<fe:Facturae xmlns:fe="http://www.facturae.gob.es/formato/Versiones/Facturaev3_2_2.xml">
<FileHeader><SchemaVersion>3.2.2</SchemaVersion><Modality>I</Modality><InvoiceIssuerType>EM</InvoiceIssuerType>
  <Batch><BatchIdentifier>1</BatchIdentifier><InvoicesCount>1</InvoicesCount><TotalInvoicesAmount><TotalAmount>176.00</TotalAmount></TotalInvoicesAmount><TotalOutstandingAmount><TotalAmount>176.00</TotalAmount></TotalOutstandingAmount><TotalExecutableAmount><TotalAmount>176.00</TotalAmount></TotalExecutableAmount><InvoiceCurrencyCode>EUR</InvoiceCurrencyCode></Batch>
</FileHeader>
<Parties>
  <SellerParty>
    <TaxIdentification><PersonTypeCode>J</PersonTypeCode><ResidenceTypeCode>R</ResidenceTypeCode><TaxIdentificationNumber>B12345674</TaxIdentificationNumber></TaxIdentification>
    <LegalEntity><CorporateName>Garza Papel S.L.</CorporateName><AddressInSpain><Address>Calle del Sauce 4</Address><PostCode>50001</PostCode><Town>Zaragoza</Town><Province>Zaragoza</Province><CountryCode>ESP</CountryCode></AddressInSpain></LegalEntity>
  </SellerParty>
  <BuyerParty>
    <TaxIdentification><PersonTypeCode>J</PersonTypeCode><ResidenceTypeCode>R</ResidenceTypeCode><TaxIdentificationNumber>A00000000</TaxIdentificationNumber></TaxIdentification>
    <LegalEntity><CorporateName>Weide Handel AG</CorporateName><AddressInSpain><Address>Calle del Sauce 4</Address><PostCode>50001</PostCode><Town>Zaragoza</Town><Province>Zaragoza</Province><CountryCode>ESP</CountryCode></AddressInSpain></LegalEntity>
  </BuyerParty>
</Parties>
<Invoices><Invoice>
  <InvoiceHeader><InvoiceNumber>17</InvoiceNumber><InvoiceSeriesCode>A-</InvoiceSeriesCode><InvoiceDocumentType>FC</InvoiceDocumentType><InvoiceClass>OO</InvoiceClass></InvoiceHeader>
  <InvoiceIssueData><IssueDate>2026-03-02</IssueDate><InvoiceCurrencyCode>EUR</InvoiceCurrencyCode><TaxCurrencyCode>EUR</TaxCurrencyCode><LanguageName>es</LanguageName><ReceiverTransactionReference>PO-5</ReceiverTransactionReference></InvoiceIssueData>
  <TaxesOutputs>
    <Tax><TaxTypeCode>01</TaxTypeCode><TaxRate>21.00</TaxRate><TaxableBase><TotalAmount>100.00</TotalAmount></TaxableBase><TaxAmount><TotalAmount>21.00</TotalAmount></TaxAmount></Tax>
    <Tax><TaxTypeCode>01</TaxTypeCode><TaxRate>10.00</TaxRate><TaxableBase><TotalAmount>50.00</TotalAmount></TaxableBase><TaxAmount><TotalAmount>5.00</TotalAmount></TaxAmount></Tax>
  </TaxesOutputs>
  <InvoiceTotals><TotalGrossAmount>150.00</TotalGrossAmount><TotalGrossAmountBeforeTaxes>150.00</TotalGrossAmountBeforeTaxes><TotalTaxOutputs>26.00</TotalTaxOutputs><TotalTaxesWithheld>0.00</TotalTaxesWithheld><InvoiceTotal>176.00</InvoiceTotal><TotalOutstandingAmount>176.00</TotalOutstandingAmount><TotalExecutableAmount>176.00</TotalExecutableAmount></InvoiceTotals>
  <Items>
    <InvoiceLine><ItemDescription>Paper</ItemDescription><Quantity>4</Quantity><UnitPriceWithoutTax>25.000000</UnitPriceWithoutTax><TotalCost>100.000000</TotalCost><GrossAmount>100.000000</GrossAmount>
      <TaxesOutputs><Tax><TaxTypeCode>01</TaxTypeCode><TaxRate>21.00</TaxRate><TaxableBase><TotalAmount>100.00</TotalAmount></TaxableBase><TaxAmount><TotalAmount>21.00</TotalAmount></TaxAmount></Tax></TaxesOutputs></InvoiceLine>
    <InvoiceLine><ItemDescription>Coffee</ItemDescription><Quantity>1</Quantity><UnitPriceWithoutTax>50.000000</UnitPriceWithoutTax><TotalCost>50.000000</TotalCost><GrossAmount>50.000000</GrossAmount>
      <TaxesOutputs><Tax><TaxTypeCode>01</TaxTypeCode><TaxRate>10.00</TaxRate><TaxableBase><TotalAmount>50.00</TotalAmount></TaxableBase><TaxAmount><TotalAmount>5.00</TotalAmount></TaxAmount></Tax></TaxesOutputs></InvoiceLine>
  </Items>
  <PaymentDetails><Installment><InstallmentDueDate>2026-04-01</InstallmentDueDate><InstallmentAmount>176.00</InstallmentAmount><PaymentMeans>04</PaymentMeans><AccountToBeCredited><IBAN>ES9121000418450200051332</IBAN></AccountToBeCredited></Installment></PaymentDetails>
</Invoice></Invoices>
</fe:Facturae>
